import type { SourceLocation } from '../../api/yaml.ts';
import { UnreachableProblem } from '../../kube/api.ts';
import { ApiError } from '../../kube/objects.ts';
import { exit, Problem } from '../../util/problem.ts';

/** A mistake in a user's scenario. A new cluster would not fix it. */
export class ScenarioError extends Problem {
  constructor(what: string, cause?: unknown) {
    super(what, 'Fix the scenario, and run the command again.', exit.usage, cause);
  }
}

export const describeLocation = ({ file, line }: SourceLocation): string => (line ? `${file}:${line}` : file);

export const mistakeAt = (location: SourceLocation, what: string, cause?: unknown): ScenarioError =>
  new ScenarioError(`${describeLocation(location)}: ${what}`, cause);

/** Whether the cluster failed, so that the error says nothing about the scenario that was running. */
export function isClusterFailure(error: unknown): boolean {
  if (error instanceof ApiError) return error.code >= 500 || [401, 429].includes(error.code);
  return error instanceof UnreachableProblem || (error instanceof Problem && isClusterFailure(error.cause));
}
