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

/** The commands of a hint that show the target's pods and its Service's endpoints. */
export function podsAndEndpoints(app: App, params: ScenarioParams): Omit<Hint, 'text'> {
  const { kubectl, pods } = commandsFor(params, app);
  return {
    run: lines(`${kubectl} get pods ${pods} -o wide`, `${kubectl} describe service ${resolveTarget(app).service}`),
    shows: /Endpoints:/,
  };
}

/** The commands of a hint that show the end of the client's log. */
export function clientLog(app: App, { kubectl }: ScenarioParams, shows: RegExp): Omit<Hint, 'text'> {
  const { kind, name } = requireClient(app);
  return { run: `${kubectl} logs ${kind.toLowerCase()}/${name} --tail 3`, shows };
}

/** The commands of a hint that show why the target's ReplicaSet cannot create a pod. */
export function replicaSetEvents(app: App, params: ScenarioParams): Omit<Hint, 'text'> {
  requires(app.target.kind === 'Deployment', 'a target that is a Deployment');
  const { kubectl, pods } = commandsFor(params, app);
  return { run: `${kubectl} describe replicaset ${pods} | grep FailedCreate | tail -n 3`, shows: /Error creating/ };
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

/** The commands of a hint that show the target's pods. */
export function podList(app: App, params: ScenarioParams, shows?: RegExp): Omit<Hint, 'text'> {
  const { kubectl, pods } = commandsFor(params, app);
  return { run: `${kubectl} get pods ${pods} -o wide`, shows };
}

/** The commands of a hint that show the warnings about the target's pods. */
export function podWarnings(app: App, params: ScenarioParams, shows: RegExp): Omit<Hint, 'text'> {
  const { kubectl, pods } = commandsFor(params, app);
  return { run: `${kubectl} describe pods ${pods} | grep Warning`, shows };
}

/** The commands of a hint that show the end of the logs of a workload's pods. */
export const logsOf = ({ kubectl }: ScenarioParams, name: string, shows: RegExp): Omit<Hint, 'text'> => ({
  run: `${kubectl} logs -l app=${name} --tail 5`,
  shows,
});

/** Commands that show the logs of containers that keep ending. One that has just been started again has printed nothing yet. */
export const crashLogs = ({ kubectl }: ScenarioParams, args: string): string =>
  lines(`${kubectl} logs ${args}`, `${kubectl} logs ${args} --previous --ignore-errors || true`);

/** The address of a page in the Kubernetes documentation. */
export const docsAt = (path: string): string => `https://kubernetes.io/docs/${path}/`;
