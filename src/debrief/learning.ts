import type { Scenario } from '../api/scenario.ts';
import { groupBy } from '../util/group.ts';
import type { PlayedDrill } from './history.ts';

type ScenarioInfo = Pick<Scenario, 'id' | 'title' | 'minutes'>;

export interface TrackStep extends ScenarioInfo {
  /** True if the player solved it, and in a course reached its pass mark. Using `solve` does not count. */
  solved: boolean;
  attempts: number;
  first: PlayedDrill | null;
  /** Solved attempts rank first, then those that were no replay of a seen answer, then by score and by time. */
  best: PlayedDrill | null;
}

export interface TrackProgress {
  id: string;
  title: string;
  /** Set for a course. */
  passMark?: number;
  solved: number;
  steps: TrackStep[];
}

export interface Learning {
  format: 1;
  tracks: TrackProgress[];
  /** The first unsolved step. When all tracks are solved, it is a mystery. When a course is passed, it is null. */
  next: (ScenarioInfo & { track: string }) | null;
  drills: PlayedDrill[];
}

export const isReplay = ({ afterAnswer }: Pick<PlayedDrill, 'afterAnswer'>): boolean => afterAnswer === 'same seed';

/** `attempts` are oldest first. */
export function stepOf({ id, title, minutes }: ScenarioInfo, attempts: PlayedDrill[]): TrackStep {
  const best = attempts.reduce<PlayedDrill | null>((a, b) => (a && bestFirst(a, b) <= 0 ? a : b), null);
  return {
    id,
    title,
    minutes,
    solved: best?.outcome === 'solved',
    attempts: attempts.length,
    first: attempts[0] ?? null,
    best,
  };
}

export const trackOf = (id: string, title: string, steps: TrackStep[]): TrackProgress => ({
  id,
  title,
  solved: steps.filter(({ solved }) => solved).length,
  steps,
});

export function learningOf(
  tracks: { id: string; title: string; steps: string[] }[],
  known: ScenarioInfo[],
  drills: PlayedDrill[],
): Learning {
  const byScenario = groupBy(drills, ({ scenario }) => scenario);
  const stepFor = (id: string): TrackStep => {
    const attempts = byScenario.get(id) ?? [];
    return stepOf(
      known.find((scenario) => scenario.id === id) ?? { id, title: attempts[0]?.title ?? id, minutes: 0 },
      attempts,
    );
  };
  // Drills from a scenario folder that is not loaded now are still listed, but are never offered as the next step.
  const tracked = tracks.flatMap(({ steps }) => steps);
  const untracked = [...byScenario.keys()].filter((id) => !tracked.includes(id));
  const filled = [...tracks, { id: 'other', title: 'Other scenarios', steps: untracked }]
    .filter(({ steps }) => steps.length > 0)
    .map(({ id, title, steps }) => trackOf(id, title, steps.map(stepFor)));

  const offered = filled.flatMap((track) => track.steps.map((step) => ({ ...step, track: track.title })));
  const open = offered.find(({ id, solved }) => !solved && tracked.includes(id));
  const { id, title, minutes, track } = open ?? { ...stepFor('mystery'), track: 'On-call' };
  return { format: 1, tracks: filled, next: { id, title, minutes, track }, drills };
}

function bestFirst(a: PlayedDrill, b: PlayedDrill): number {
  return (
    Number(b.outcome === 'solved') - Number(a.outcome === 'solved') ||
    Number(isReplay(a)) - Number(isReplay(b)) ||
    (b.score ?? -1) - (a.score ?? -1) ||
    (a.solvedSeconds ?? 0) - (b.solvedSeconds ?? 0)
  );
}
