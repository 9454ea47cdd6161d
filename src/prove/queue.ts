// Hands the runs of a proof to its workers.
import type { ScenarioSelection } from '../drill/lifecycle/options.ts';
import { groupBy } from '../util/group.ts';
import type { Run } from './trials.ts';

export interface Task {
  selection: ScenarioSelection;
  run: Run;
}

const nodesOf = ({ selection }: Task): number => selection.scenario.nodes ?? 1;

/**
 * Returns a function that gives a worker its next task. A worker stays with a scenario, because a reset can be faster
 * than a start, and with a number of nodes, because another needs a new cluster. The first worker takes the scenarios
 * of several nodes, so that only one such cluster runs.
 */
export function queueOf<T extends Task>(tasks: T[]): (worker: number, last?: T) => T | undefined {
  const [open, begun] = [new Set(tasks), new Set<ScenarioSelection>()];
  const sizes = groupBy(tasks, ({ selection }) => selection);
  return (worker, last) => {
    const rank = (task: T) => [
      task.selection === last?.selection,
      !begun.has(task.selection),
      (worker === 0 ? 1 : -1) * nodesOf(task),
      // The longest come first, so that the workers end together.
      sizes.get(task.selection)?.length,
    ];
    const before = (a: T, b: T) => {
      const other = rank(a);
      return rank(b).reduce<number>((found, value, index) => found || Number(value) - Number(other[index]), 0);
    };
    const [next] = [...open].sort(before);
    if (!next) return undefined;
    open.delete(next);
    begun.add(next.selection);
    return next;
  };
}
