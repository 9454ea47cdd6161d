import {
  type App,
  commandsFor,
  type Hint,
  labelSelector,
  lines,
  requires,
  resolveTarget,
  type ScenarioParams,
  type WorkloadRef,
} from 'faultdrill';
import { requireClient } from './requirements.ts';

/** Many faults have this first hint, because it is the first thing to check. */
export function checkPodsAndEndpoints(app: App, params: ScenarioParams): Hint {
  const { name, service } = resolveTarget(app);
  const { kubectl, pods } = commandsFor(params, app);
  return {
    text: `Follow a request backwards. Are the ${name} pods there and Ready, and does the Service list them as endpoints?`,
    run: lines(`${kubectl} get pods ${pods} -o wide`, `${kubectl} describe service ${service}`),
    shows: /Endpoints:/,
  };
}

export function readClientLog(app: App, { kubectl }: ScenarioParams, shows: RegExp): Hint {
  const { kind, name } = requireClient(app);
  const text = `The Service answers when the probe dials it, and not when ${name} does. So start from the caller: what does it dial, and what does it get?`;
  return { text, run: `${kubectl} logs ${kind.toLowerCase()}/${name} --tail 3`, shows };
}

export function describeReplicaSet(app: App, params: ScenarioParams): Hint {
  requires(app.target.kind === 'Deployment', 'a target that is a Deployment');
  const { kubectl, pods } = commandsFor(params, app);
  return {
    text: 'There is no pod at all, so there are no pod logs or events to read. Pods are made by a ReplicaSet. Ask it why it cannot.',
    run: `${kubectl} describe replicaset ${pods} | grep FailedCreate | tail -n 3`,
    shows: /Error creating/,
  };
}

/** Runs a command in a debug container in the workload's newest pod, because the pod's own image may have no shell. */
export function debug(
  { kubectl, images, shared }: ScenarioParams,
  { selector, container }: WorkloadRef,
  command: string,
): string {
  const pod = `$(${kubectl} get pods -l ${labelSelector(selector)} --sort-by .metadata.creationTimestamp -o name | tail -n 1)`;
  // The pause lets kubectl attach before the command has ended.
  return `${kubectl} debug ${pod} --quiet --attach --profile ${shared ? 'baseline' : 'general'} --image ${images.toolbox} --target ${container} -- sh -c 'sleep 2; ${command}'`;
}
