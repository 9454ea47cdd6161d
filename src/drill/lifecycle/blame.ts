import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { locationOf } from '../../api/yaml.ts';
import { titleOf } from '../../kube/kinds.ts';
import { slowMachineAdvice } from '../../util/deadline.ts';
import { TimeoutProblem } from '../../util/poll.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { Plan } from '../plan/plan.ts';
import { isClusterFailure, mistakeAt } from '../plan/scenario-error.ts';
import { ApplyError } from './apply.ts';

/** Turns a failed deployment of a user's scenario into an error that names its file. Other errors are returned as they are. */
export function blameScenario(error: unknown, folder: string, { objects, params }: Plan): unknown {
  const file = join(folder, 'scenario.ts');
  if (!existsSync(file)) return error;
  if (error instanceof ApplyError && !isClusterFailure(error.cause))
    return mistakeAt(locationOf(error.object) ?? { file }, error.message, error);
  if (!(error instanceof TimeoutProblem) || isClusterFailure(error)) return error;

  const elsewhere = objects.find(({ metadata }) => (metadata.namespace ?? params.namespace) !== params.namespace);
  const note = elsewhere
    ? ` ${titleOf(elsewhere)} is in namespace ${elsewhere.metadata.namespace}, not in ${params.namespace}.`
    : '';
  return new Problem(
    `${file}: the outage did not appear as the scenario describes it. ${messageOf(error)}${note}`,
    `Check its manifests, \`symptoms\` and \`present\`. If it has worked before, run \`faultdrill down\` to get a new cluster. ${slowMachineAdvice}`,
    exit.usage,
    error,
  );
}
