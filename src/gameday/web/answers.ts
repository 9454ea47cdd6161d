import type { Fault } from '../../api/fault.ts';
import { placeholderLocation, planOf } from '../../drill/plan/plan.ts';
import { addedFaults, eventsOf } from '../../drill/store/events.ts';
import { hintsOf } from '../../drill/verify/hint.ts';
import type { GameDay } from '../event/game-day.ts';
import type { Team } from '../team/team.ts';
import { workspace } from '../terminal/sidecar.ts';

const ofFinished = new WeakMap<Team, Fault[]>();

/** After the event there is no drill, so the faults are planned again from the team's log. */
function faultsFromLog(event: GameDay, team: Team): Fault[] {
  const { spec, kind, round } = event;
  const events = team.logNamed(team.record.plays[round]?.log)?.read() ?? [];
  const [ready] = eventsOf(events, 'ready');
  if (!ready) return [];
  const { scenario, choice } = kind.askedOf(team.record);
  const assignedNamespace = event.state.sharedCluster && ready.namespace;
  const location = { ...placeholderLocation, images: ready.images, workspace, assignedNamespace };
  const plan = planOf(scenario, choice.seed, location);
  const added = spec.addableFaults(plan.params).find(({ id }) => addedFaults(events).includes(id));
  return (added ? planOf(added.scenario, choice.seed, location) : plan).faults;
}

/** Answers differ between teams: commands name the team's namespace, and a fault may have been added for one team. */
export function answersOf(event: GameDay, team: Team) {
  if (event.state.phase === 'finished' && !ofFinished.has(team)) ofFinished.set(team, faultsFromLog(event, team));
  return (ofFinished.get(team) ?? team.drill?.plan.faults ?? []).map((fault) => ({
    id: fault.id,
    ...fault.lesson,
    hints: hintsOf(fault).slice(0, -1),
    fixes: fault.fixes,
    shortcuts: fault.shortcuts.map(({ title, verdict }) => ({ title, verdict })),
  }));
}
