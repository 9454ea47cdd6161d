import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  lines,
  liveEnvironment,
  resolveTarget,
} from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { askDatabase } from '../_apps/bookshop/database.ts';
import { editConfigMap, liveConfigText } from '../_apps/bookshop/nginx.ts';
import { psql } from '../_apps/bookshop/orders.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const [replicas, limit] = [3, 40];

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, setEnv } = commandsFor(params, app);
  const size = params.draw.number('pool', 15, 14, 18);
  const restartDatabase = `${kubectl} delete pod postgres-0`;
  /** The server keeps three connections for its administrator. */
  const usable = "current_setting('max_connections')::int - 3";

  async function present(context: DrillContext): Promise<boolean> {
    const [deployment, { POOL_SIZE = 0 }, most] = await Promise.all([
      context.kube.get('Deployment', name),
      liveEnvironment(context),
      askDatabase(context, `SELECT ${usable}`),
    ]);
    const pooled = (deployment?.spec.replicas ?? 0) * Number(POOL_SIZE);
    // A few more are needed for orders and for tools.
    return pooled + 5 > Number(most ?? /max_connections = (\d+)/.exec(await liveConfigText(context, 'postgres'))?.[1]);
  }

  return {
    id: 'too-many-connections',
    hop: 'process',
    culprits: [{ kind, name }],
    repairs: [
      { kind: 'ConfigMap', name: 'postgres-config' },
      { kind: 'StatefulSet', name: 'postgres' },
    ],
    spoilers: /\bpool|connections/i,

    prepareManifests(manifests) {
      manifests.get('Deployment').spec.replicas = replicas;
      manifests.setEnv({ POOL_SIZE: '4' });
    },
    breakManifests: (manifests) => manifests.setEnv({ POOL_SIZE: String(size) }),
    present,
    // After a restart of either side, the pools need a moment to fill again.
    async pending(context) {
      const [deployment, free] = await Promise.all([
        context.kube.get('Deployment', name),
        askDatabase(context, `SELECT ${usable} - count(*) FROM pg_stat_activity WHERE application_name = 'api'`),
      ]);
      const wanted = (deployment?.spec.replicas ?? 0) * Number((await liveEnvironment(context)).POOL_SIZE);
      return wanted === replicas * size && Number(free) > 0 && (await present(context))
        ? { what: 'the API is still connecting to the database' }
        : undefined;
    },
    checks: [
      guard(
        'capacity',
        'The API still has its pods for the sale',
        async ({ kube }) =>
          ((await kube.get('Deployment', name))?.spec.replicas ?? 0) < replicas &&
          `The API now has fewer than ${replicas} pods.`,
      ),
    ],
    symptom: 'new orders were refused',
    symptoms: { order: ['HTTP 500'], row: ['rejected'] },

    hints: [
      {
        text: 'Reading works and ordering does not, although both use the same database. Read what the API says about an order that failed.',
        run: `${kubectl} logs -l app=${name} --tail 200 | grep POST | tail -n 3`,
        shows: /connection slots|too many clients/,
      },
      {
        text: 'The database has no connection left to give. Its administrator can still log in, so ask who holds them, and what they are doing.',
        run: lines(
          psql(
            params,
            "SELECT client_addr, state, count(*) FROM pg_stat_activity WHERE datname = 'bookshop' GROUP BY 1, 2",
          ),
          psql(params, 'SHOW max_connections'),
        ),
        shows: /idle/,
      },
      {
        text: `Each API pod keeps a pool of ${size} connections open, nearly all idle. ${replicas} pods want ${replicas * size}, and the server allows ${limit}. An order needs a connection of its own. During a rollout, old and new pods both have their pools.`,
        run: `${kubectl} describe ${workload} | grep -E 'Replicas:|POOL_SIZE'`,
        shows: /POOL_SIZE/,
      },
    ],

    fixes: [
      {
        title: 'Make the pools smaller',
        run: setEnv('POOL_SIZE=5'),
        tradeoff: 'It needs no restart of the database, and leaves room for the extra pods of a rollout.',
      },
      {
        title: 'Allow more connections, and restart the database',
        run: lines(
          editConfigMap(params, 'postgres-config', `s/max_connections = ${limit}/max_connections = 120/`),
          restartDatabase,
        ),
        tradeoff: 'Each connection is a process that costs memory, and the next scale-up brings the problem back.',
      },
    ],
    shortcuts: [
      stillBroken('restart the database', restartDatabase, 'order'),
      workaround('run fewer pods', `${kubectl} scale ${workload} --replicas 1`, 'capacity'),
    ],

    lesson: {
      cause: `${replicas} pods with a pool of ${size} each wanted more connections than PostgreSQL's limit of ${limit}.`,
      blindSpot:
        "The pool size was right for two pods, and the change touched only `replicas`. `pg_isready` does not log in, so the database's probe passed.",
      prevention:
        "Work out the pool size from the server's limit and the most pods that can run, with the surge and the autoscaler's maximum. Put a pooler in front when that gets too small.",
      docs: docsAt('concepts/workloads/autoscaling'),
    },
  };
};
