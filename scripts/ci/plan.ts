// Chooses the slow tests and the proofs that fit into one run of CI.
import { sum } from '../../src/util/sum.ts';

export interface Job {
  /** A test file, or a scenario. */
  name: string;
  /** How long it takes beside one other job. */
  seconds: number;
  /** Set if it cannot run beside another job, so that it counts twice. */
  isAlone?: boolean;
  isCore?: boolean;
  /** The fewest imports that lead from it to a changed file. */
  distance: number;
}

export interface CiPlan<T extends Job> {
  core: T[];
  affected: T[];
  rotating: T[];
  /** Affected jobs for which there is no time. */
  leftOut: T[];
}

export const costOf = ({ seconds, isAlone }: Job): number => (isAlone ? 2 : 1) * seconds;

/**
 * The core always runs. Then come the jobs that the change affects, the closest first, and then the others in rotation.
 * `turn` rises with each commit. It chooses only among equals.
 */
export function planCi<T extends Job>(jobs: T[], seconds: number, turn: number): CiPlan<T> {
  const core = jobs.filter(({ isCore }) => isCore);
  const others = jobs.filter(({ isCore }) => !isCore);
  const start = turn % others.length;
  const inOrder = [...others.slice(start), ...others.slice(0, start)].sort((a, b) => a.distance - b.distance || 0);
  const chosen: T[] = [];
  for (const job of inOrder) if (sum([...core, ...chosen, job].map(costOf)) <= seconds) chosen.push(job);
  const isAffected = ({ distance }: Job) => distance < Infinity;
  return {
    core,
    affected: chosen.filter(isAffected),
    rotating: chosen.filter((job) => !isAffected(job)),
    leftOut: inOrder.filter((job) => isAffected(job) && !chosen.includes(job)),
  };
}

/** Shares the jobs between two lanes, which already have these many seconds of work. */
export function inLanes<T extends Pick<Job, 'seconds'>>(jobs: T[], busy: [number, number]): [T[], T[]] {
  const [lanes, seconds]: [[T[], T[]], [number, number]] = [[[], []], [...busy]];
  for (const job of jobs.toSorted((a, b) => b.seconds - a.seconds)) {
    const lane = seconds[0] <= seconds[1] ? 0 : 1;
    lanes[lane].push(job);
    seconds[lane] += job.seconds;
  }
  return lanes;
}
