import { isIP } from 'node:net';
import { type App, liveEnvironment, type Setting } from '../../src/kit/index.ts';
import { callers, clusterIp, endpointSlice, guard, nodePort, stillWorks } from '../../verifiers/index.ts';
import { caller, frontDoor, service } from './parts.ts';

export interface ShopOptions {
  /** The service behind the storefront. */
  name?: string;
  replicas?: number;
  servicePort?: number;
}

/** A storefront on the NodePort, which calls one service behind it. Most faults fit this app. */
export function shop(setting: Setting, { name = 'catalog', replicas = 2, servicePort = 80 }: ShopOptions = {}): App {
  const [team, client] = ['shop', 'storefront'];
  const port = setting.draw.number('port', 8000, 8100, 8400);
  const route = { service: name, app: name };
  return {
    team,
    target: { name, kind: 'Deployment', port, servicePort, client },
    goal: `\`curl ${setting.url}\` says that all is well, every time.`,
    manifests: [
      ...service(setting, { name, team, replicas, port, servicePort }),
      ...caller(setting, { name: client, team, host: name, port: servicePort }),
      ...frontDoor(setting, client, team),
    ],
    checks: [
      endpointSlice(route),
      clusterIp(route),
      callers([client], name),
      stillWorks('storefront', 'The storefront itself is still up', nodePort({ app: client, path: '/healthz' })),
      guard('by-name', 'The storefront depends on no address', async (scene) => {
        const { HOST = '' } = await liveEnvironment(scene, client);
        return isIP(HOST) > 0 && `The storefront now dials ${HOST}, and addresses do not last.`;
      }),
    ],
  };
}
