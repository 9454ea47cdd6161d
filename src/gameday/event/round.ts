import { addableFaults } from '../../catalogue/addable.ts';
import type { Catalogue } from '../../catalogue/catalogue.ts';
import { findDuelApp } from '../../catalogue/duel/apps.ts';
import { refuseIfNotShared, refuseOtherVersion } from '../../drill/plan/requirements.ts';
import { duelRound } from '../duel/duel-round.ts';
import { proveMinutes } from '../duel/points.ts';
import { drillRound } from './drill-round.ts';
import type { Round } from './file.ts';
import type { PlannedRound } from './round-kind.ts';
import type { RoundRecord } from './state.ts';

/** Finds a round's scenario, or throws if it cannot be played. A mystery with `drawn` gets exactly those faults. */
export type SelectRound = (round: Round, seed: number, drawn?: string[]) => PlannedRound;

export function roundSelector(catalogue: Catalogue, cluster: { shared: boolean; kubernetes?: string }): SelectRound {
  const { shared, kubernetes } = cluster;
  return ({ scenario: id, duel: app, breakMinutes = 0, faults, pool }, seed, drawn) => {
    if (app !== undefined) {
      const duel = findDuelApp(app, catalogue.own);
      if (shared) refuseIfNotShared({ ...duel.scenario, id: duel.name }, seed);
      return {
        ...{ scenario: duel.scenario, choice: { scenario: id, seed }, addableFaults: () => [] },
        otherMinutes: breakMinutes + proveMinutes,
        createKind: (options) => duelRound(duel, options),
      };
    }
    const { scenario, choice } = catalogue.select({ scenario: id, seed, faults, pool, shared, drawn });
    if (shared) refuseIfNotShared(scenario, seed);
    refuseOtherVersion(scenario, kubernetes);
    return {
      ...{ scenario, choice, otherMinutes: 0, createKind: drillRound },
      addableFaults: (params) => addableFaults(scenario, params, catalogue.all),
    };
  };
}

/** Selects the scenario of every round, and stores each mystery's faults in its record. */
export function selectAndRecord(rounds: RoundRecord[], select: SelectRound): PlannedRound[] {
  return rounds.map((round) => {
    const spec = select(round, round.drawnSeed, round.drawn);
    round.drawn = spec.choice.drawn;
    return spec;
  });
}
