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
import { caller, nodePortService, service } from './parts.ts';

export interface ShopOptions {
  /** The service behind the storefront. */
  name?: string;
  replicas?: number;
  servicePort?: number;
}

/** A storefront on the NodePort, which calls one service behind it. Most faults fit this app. */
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
    goal: `\`curl ${params.url}\` says that all is well, every time.`,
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
        return isIP(HOST) > 0 && `The storefront now dials ${HOST}, and addresses do not last.`;
      }),
    ],
  };
}
