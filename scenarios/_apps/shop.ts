import { isIP } from 'node:net';
import {
  type App,
  callers,
  clusterIp,
  endpointSlice,
  guard,
  liveEnvironment,
  nodePort,
  type ScenarioParams,
  sampleProgram,
  stillWorks,
} from 'faultdrill';
import { storiesAbout } from '../_shared/story.ts';
import { caller, nodePortService, service } from './parts.ts';

/** The settings of the backend in `shop`. */
export interface ShopOptions {
  /** The name of the backend's Deployment and Service. The default is `catalog`. */
  name?: string;
  /** The number of backend pods. The default is 2. */
  replicas?: number;
  /** The port that the backend's Service exposes. The default is 80. */
  servicePort?: number;
}

/**
 * A `storefront` Deployment on the drill's NodePort, which calls one HTTP backend through the backend's Service. The
 * backend is the target, and the storefront is its client. Most faults fit this app.
 */
export function shop(
  params: ScenarioParams,
  { name = 'catalog', replicas = 2, servicePort = 80 }: ShopOptions = {},
): App {
  const [team, client] = ['shop', 'storefront'];
  const port = params.draw.number('port', 8000, 8100, 8400);
  const route = { service: name, app: name };
  return {
    team,
    target: { name, kind: 'Deployment', port, servicePort, client },
    goal: `\`curl ${params.url}\` prints "all is well" every time.`,
    manifests: [
      ...service(params, { name, team, replicas, port, servicePort }),
      ...caller(params, { name: client, team, host: name, port: servicePort }),
      ...nodePortService(params, client, team),
    ],
    checks: [
      endpointSlice(route),
      clusterIp(route),
      callers([client], name),
      stillWorks(
        'storefront',
        'The storefront itself is still up',
        nodePort({ app: client, path: sampleProgram.healthPath }),
      ),
      guard('by-name', 'The storefront does not use a hard-coded IP address', async (context) => {
        const { HOST = '' } = await liveEnvironment(context, client);
        return (
          // The cluster's DNS also has a name for each pod's address, with hyphens in place of the dots.
          (isIP(HOST) > 0 || /^\d+(-\d+){3}\./.test(HOST)) &&
          `The storefront now connects to ${HOST}. That IP address can change, so use the Service's name.`
        );
      }),
    ],
  };
}

export const inShop = storiesAbout('shop', shop);
