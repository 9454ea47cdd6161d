import type { ScenarioParams } from './params.ts';

/** The most nodes that a scenario may ask for. */
export const mostNodes = 5;

/** Put the folders of local volumes here. It is emptied on every node between drills, and mounts in it are removed. */
export const volumesFolder = '/var/lib/volumes';

/** The names of a drill's nodes. `workers` are those that run the app: with one node, that is the control plane's. */
export function nodesOf({ nodes = [] }: ScenarioParams): { controlPlane: string; workers: [string, ...string[]] } {
  const [controlPlane = '', first = controlPlane, ...others] = nodes;
  return { controlPlane, workers: [first, ...others] };
}
