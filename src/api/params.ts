import type { SeededRandom } from './random.ts';

/** The real programs that a scenario can run. `api` is the bookshop's own. */
export const programs = ['api', 'nginx', 'postgres', 'redis', 'registry'] as const;

/** One of `programs`. */
export type Program = (typeof programs)[number];

/** What is known about a drill before anything is deployed. */
export interface ScenarioParams {
  /** The drill's seed. */
  seed: number;
  /** Makes the choices that depend on the seed. */
  draw: SeededRandom;
  /** The drill's namespace. On a shared cluster it is not the one that the scenario asks for. */
  namespace: string;
  /** `kubectl -n NAMESPACE`, for commands in hints and fixes. */
  kubectl: string;
  /** The images of the sample program, of a toolbox with a shell, and of Traefik. `imageOf` reads the others. */
  images: { app: string; toolbox: string; ingress: string } & Partial<Record<Program, string>>;
  /** The names of the nodes, with the control plane's first. `nodesOf` reads them. A shared cluster shows none. */
  nodes?: string[];
  /** The cluster's version, such as "1.34". */
  kubernetes?: string;
  /** The class that the drill's ingress controller serves. */
  ingressClass: string;
  /** The one NodePort that the player can reach. */
  nodePort: number;
  /** The address of `nodePort`, as seen from the player's shell. */
  url: string;
  /** The folder of the git repository, if the app has one. */
  workspace: string;
  /** Set on a shared cluster. No NodePort is opened there, and `entry` is the Service that would have it. */
  shared?: { entry?: { service: string; port: number } };
}

/** Root on the node, or rights over the whole cluster. A shared cluster gives neither. */
export type Need = 'node' | 'cluster';

/** The image of a real program. It is fetched and loaded only for the drills that name it. */
export const imageOf = ({ images }: ScenarioParams, program: Program): string =>
  images[program] ?? `missing/${program}`;
