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

/** Many faults share this first hint, because pods and endpoints are the first things to check. */
export function checkPodsAndEndpoints(app: App, params: ScenarioParams): Hint {
  const { name, service } = resolveTarget(app);
  const { kubectl, pods } = commandsFor(params, app);
  return {
    text: `Start with the pods, and work back towards the client. Do the ${name} pods exist, and are they Ready? Does the Service list them as endpoints?`,
    run: lines(`${kubectl} get pods ${pods} -o wide`, `${kubectl} describe service ${service}`),
    shows: /Endpoints:/,
  };
}

export function readClientLog(app: App, { kubectl }: ScenarioParams, shows: RegExp): Hint {
  const { kind, name } = requireClient(app);
  const text = `Requests from \`verify\` to the Service succeed, but calls from ${name} fail. So start with the log of ${name}. Which host and port does it connect to, and what is the result?`;
  return { text, run: `${kubectl} logs ${kind.toLowerCase()}/${name} --tail 3`, shows };
}

export function describeReplicaSet(app: App, params: ScenarioParams): Hint {
  requires(app.target.kind === 'Deployment', 'a target that is a Deployment');
  const { kubectl, pods } = commandsFor(params, app);
  return {
    text: "No pod exists, so there are no pod logs or pod events to read. A Deployment's pods are created by its ReplicaSet. The ReplicaSet's events say why it cannot create them.",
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
  // The sleep gives kubectl time to attach before the command exits.
  return `${kubectl} debug ${pod} --quiet --attach --profile ${shared ? 'baseline' : 'general'} --image ${images.toolbox} --target ${container} -- sh -c 'sleep 2; ${command}'`;
}
