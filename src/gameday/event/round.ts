import type { ScenarioParams } from '../../api/params.ts';
import { type AddableFault, addableFaults } from '../../catalogue/addable.ts';
import type { Catalogue } from '../../catalogue/catalogue.ts';
import { type DuelApp, findDuelApp } from '../../catalogue/duel/apps.ts';
import type { ScenarioSelection } from '../../drill/lifecycle/options.ts';
import { refuseIfNotShared, refuseOtherVersion } from '../../drill/plan/requirements.ts';
import type { Duel } from '../duel/duel.ts';
import type { Round } from './file.ts';
import type { RoundRecord } from './state.ts';

/** The scenario of one round, and the faults that the facilitator can add to it. */
export interface RoundSpec extends ScenarioSelection {
  addableFaults(params: ScenarioParams): AddableFault[];
  /** Set for a duel. `scenario` is then the healthy app. */
  duel?: DuelApp;
}

/** The part of a `GameDay` that a team uses. */
export interface CurrentRound {
  /** Counted from 0. */
  readonly round: number;
  readonly spec: RoundSpec;
  readonly record: RoundRecord;
  readonly duel: Duel | undefined;
  readonly elapsed: number;
  readonly isRunning: boolean;
  readonly isOver: boolean;
  readonly allowsClusterAccess: boolean;
  save(): Promise<void>;
}

/** Finds a round's scenario, or throws if it cannot be played. A mystery with `drawn` gets exactly those faults. */
export type SelectRound = (round: Round, seed: number, drawn?: string[]) => RoundSpec;

export function roundSelector(catalogue: Catalogue, cluster: { shared: boolean; kubernetes?: string }): SelectRound {
  const { shared, kubernetes } = cluster;
  return ({ scenario: id, duel: app, faults, pool }, seed, drawn) => {
    if (app !== undefined) {
      const duel = findDuelApp(app, catalogue.own);
      if (shared) refuseIfNotShared({ ...duel.scenario, id: duel.name }, seed);
      return { duel, scenario: duel.scenario, choice: { scenario: id, seed }, addableFaults: () => [] };
    }
    const { scenario, choice } = catalogue.select({ scenario: id, seed, faults, pool, shared, drawn });
    if (shared) refuseIfNotShared(scenario, seed);
    refuseOtherVersion(scenario, kubernetes);
    return { scenario, choice, addableFaults: (params) => addableFaults(scenario, params, catalogue.all) };
  };
}

/** Selects the scenario of every round, and stores each mystery's faults in its record. */
export function selectAndRecord(rounds: RoundRecord[], select: SelectRound): RoundSpec[] {
  return rounds.map((round) => {
    const spec = select(round, round.drawnSeed, round.drawn);
    round.drawn = spec.choice.drawn;
    return spec;
  });
}
