import {
  type App,
  clusterIp,
  endpointSlice,
  guard,
  imageOf,
  keyReadsBack,
  lines,
  liveEnvironment,
  nodePort,
  nodesOf,
  quote,
  readManifests,
  rowReadsBack,
  type ScenarioParams,
  stillWorks,
} from 'faultdrill';
import { passwordOf, secret } from '../../_shared/credentials.ts';
import { storiesAbout } from '../../_shared/story.ts';
import { liveNginxConfig } from './nginx.ts';
import {
  earlierOrders,
  insertOrders,
  newOrder,
  ordersDatabase,
  ordersKept,
  rolesAndSchema,
  todaysOrders,
} from './orders.ts';
import { createFolder, folderOf, localDiskClass, localVolume } from './volumes.ts';

/** The four workloads of `bookshop`. */
export type BookshopPart = 'web' | 'api' | 'postgres' | 'redis';

/** The settings of `bookshop`. */
export interface BookshopOptions {
  /** The workload that faults break. With a list, the seed chooses. The default is `api`. */
  target?: BookshopPart | [BookshopPart, ...BookshopPart[]];
  /** Whether it is deployed from a git repository. */
  repository?: boolean;
}

const team = 'shop';

/**
 * Real programs: nginx on the drill's NodePort, an API behind it, and PostgreSQL and Redis behind that. The database is
 * on a local volume, and begins with a few orders. Every image has a shell.
 */
export function bookshop(params: ScenarioParams, { target = 'api', repository }: BookshopOptions = {}): App {
  const name = typeof target === 'string' ? target : params.draw.pick('target', target);
  const port = params.draw.number('port', 8000, 8100, 8400);
  const images = Object.fromEntries(
    (['nginx', 'api', 'postgres', 'redis'] as const).map((each) => [each, imageOf(params, each)]),
  );
  const read = (file: string) =>
    readManifests(new URL(file, import.meta.url), { ...images, port, nodePort: params.nodePort });
  const [[node], orders] = [nodesOf(params).workers, earlierOrders(params)];
  const list = { app: 'api', path: '/api/orders', body: new RegExp(orders[0] ?? '') };
  const home = { path: '/', body: /Welcome to the bookshop/ };
  const parts = {
    web: { port: 8080, servicePort: 80, route: home },
    api: { port, servicePort: 80, client: 'web', route: { ...list, headers: { host: 'api' } } },
    postgres: { port: 5432, servicePort: 5432, client: 'api', route: { protocol: 'tcp' } },
    redis: { port: 6379, servicePort: 6379, client: 'api', route: { protocol: 'tcp', body: /PONG/ } },
  } as const;
  const { route, ...ports } = parts[name];
  return {
    team,
    repository,
    needs: ['node', 'cluster'],
    target: { name, kind: name === 'postgres' ? 'StatefulSet' : 'Deployment', ...ports },
    goal: `\`curl ${params.url}/api/orders\` lists the earlier orders every time, and new orders are accepted.`,
    manifests: [
      localDiskClass,
      localVolume('disk-1', node),
      // Secrets do not belong in a repository, so there another team manages them.
      secret({ team: repository ? 'security' : team }, 'postgres-login', { password: passwordOf(params) }),
      ...['postgres.yaml', 'redis.yaml', 'api.yaml', 'web.yaml'].flatMap(read),
    ],
    async prepare(context) {
      const restore = `echo ${quote(insertOrders([...orders, ...todaysOrders(params)]))} >${folderOf('disk-1')}/restore.sql`;
      await context.node(lines(createFolder('disk-1'), restore), node);
    },
    checks: [
      { ...nodePort(list), title: 'The earlier orders are listed from outside' },
      newOrder,
      endpointSlice({ service: name, ...route }),
      clusterIp({ service: name, ...route }),
      rowReadsBack(ordersDatabase),
      keyReadsBack('redis'),
      ...(name === 'web' ? [] : [stillWorks('home', 'The home page is still up', nodePort(home))]),
      byName,
      ordersKept([...orders, ...todaysOrders(params)]),
    ],
    newPodChecks: name === 'api' ? [] : [{ ...clusterIp({ service: 'api', ...parts.api.route }), id: 'api' }],
    databases: { postgres: rolesAndSchema },
  };
}

/** The cluster's DNS also has a name for each pod's address, with hyphens in place of the dots. */
const address = /\b10([.-]\d+){3}\b/;

const byName = guard('by-name', 'No part of the app uses a hard-coded IP address', async (context) => {
  const [{ PGHOST, REDIS_URL }, nginx] = await Promise.all([liveEnvironment(context, 'api'), liveNginxConfig(context)]);
  const upstreams = nginx.match(/^\s*(proxy_pass|server|set) .*/gm);
  const [found] = address.exec(`${PGHOST} ${REDIS_URL} ${upstreams}`) ?? [];
  return found && `The app now connects to ${found}. That IP address can change, so use the Service's name.`;
});

export const inBookshop = storiesAbout('bookshop', bookshop);
