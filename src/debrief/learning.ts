import type { Scenario } from '../api/scenario.ts';
import type { Played } from './history.ts';

type Known = Pick<Scenario, 'id' | 'title' | 'minutes'>;

export interface Step extends Known {
  /** By the player, not by `solve`. */
  solved: boolean;
  attempts: number;
  /** A solved attempt before any other; then the highest score, then the quickest. */
  best: Played | null;
}

export interface Learning {
  format: 1;
  tracks: { id: string; title: string; solved: number; steps: Step[] }[];
  /** The first step not yet solved. When none is left, there is always another mystery. */
  next: Known & { track: string };
  drills: Played[];
}

export function learningOf(
  tracks: { id: string; title: string; steps: string[] }[],
  known: Known[],
  drills: Played[],
): Learning {
  const stepOf = (id: string): Step => {
    const attempts = drills.filter(({ scenario }) => scenario === id);
    const { title = id, minutes = 0 } = known.find((scenario) => scenario.id === id) ?? { title: attempts[0]?.title };
    const best = attempts.toSorted(byMerit)[0] ?? null;
    return { id, title, minutes, solved: best?.outcome === 'solved', attempts: attempts.length, best };
  };
  // What was played from a folder that is not loaded now still counts, though it cannot be offered.
  const tracked = tracks.flatMap(({ steps }) => steps);
  const elsewhere = [...new Set(drills.map(({ scenario }) => scenario))].filter((id) => !tracked.includes(id));
  const filled = [...tracks, { id: 'other', title: 'Other scenarios', steps: elsewhere }]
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

function byMerit(a: Played, b: Played): number {
  const solved = Number(b.outcome === 'solved') - Number(a.outcome === 'solved');
  return solved || (b.score ?? -1) - (a.score ?? -1) || (a.solvedSeconds ?? 0) - (b.solvedSeconds ?? 0);
}
