import type { Scenario } from '../api/scenario.ts';
import type { PlayedDrill } from './history.ts';

type ScenarioInfo = Pick<Scenario, 'id' | 'title' | 'minutes'>;

export interface TrackStep extends ScenarioInfo {
  /** True if the player solved it. Using `solve` does not count. */
  solved: boolean;
  attempts: number;
  /** The best attempt. Solved attempts rank first, then the highest score, then the shortest time. */
  best: PlayedDrill | null;
}

export interface Learning {
  format: 1;
  tracks: { id: string; title: string; solved: number; steps: TrackStep[] }[];
  /** The first unsolved step. When all are solved, it is a mystery. */
  next: ScenarioInfo & { track: string };
  drills: PlayedDrill[];
}

export function learningOf(
  tracks: { id: string; title: string; steps: string[] }[],
  known: ScenarioInfo[],
  drills: PlayedDrill[],
): Learning {
  const stepOf = (id: string): TrackStep => {
    const attempts = drills.filter(({ scenario }) => scenario === id);
    const { title = id, minutes = 0 } = known.find((scenario) => scenario.id === id) ?? { title: attempts[0]?.title };
    const best = attempts.toSorted(bestFirst)[0] ?? null;
    return { id, title, minutes, solved: best?.outcome === 'solved', attempts: attempts.length, best };
  };
  // Drills from a scenario folder that is not loaded now are still listed, but are never offered as the next step.
  const tracked = tracks.flatMap(({ steps }) => steps);
  const untracked = [...new Set(drills.map(({ scenario }) => scenario))].filter((id) => !tracked.includes(id));
  const filled = [...tracks, { id: 'other', title: 'Other scenarios', steps: untracked }]
    .filter(({ steps }) => steps.length > 0)
    .map(({ id, title, steps: ids }) => {
      const steps = ids.map(stepOf);
      return { id, title, solved: steps.filter(({ solved }) => solved).length, steps };
    });

  const offered = filled.flatMap((track) => track.steps.map((step) => ({ ...step, track: track.title })));
  const open = offered.find(({ id, solved }) => !solved && tracked.includes(id));
  const { id, title, minutes, track } = open ?? { ...stepOf('mystery'), track: 'On-call' };
  return { format: 1, tracks: filled, next: { id, title, minutes, track }, drills };
}

function bestFirst(a: PlayedDrill, b: PlayedDrill): number {
  const solved = Number(b.outcome === 'solved') - Number(a.outcome === 'solved');
  return solved || (b.score ?? -1) - (a.score ?? -1) || (a.solvedSeconds ?? 0) - (b.solvedSeconds ?? 0);
}
