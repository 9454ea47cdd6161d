import { commandsFor, type FaultMaker, imageOf, lines, nodesOf, onNode } from 'faultdrill';
import { appendTo, databaseDown, requireDatabase } from '../_apps/bookshop/database.ts';
import { editConfigMap, liveConfigText } from '../_apps/bookshop/nginx.ts';
import { folderOf } from '../_apps/bookshop/volumes.ts';
import { crashLogs, docsAt } from '../_shared/hints.ts';
import { runOnce } from '../_shared/one-off.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { logGrows } from './log-grows.ts';

const root = folderOf('disk-1');

export const fault: FaultMaker = (app, params) => {
  requireDatabase(app);
  const { kubectl } = commandsFor(params, app);
  const [node] = nodesOf(params).workers;
  const folder = params.draw.pick('folder', ['log', 'pg_log', 'trace']);
  const settings = lines(
    'logging_collector = on',
    `log_directory = '${folder}'`,
    "log_filename = 'queries.log'",
    "log_statement = 'all'",
  );
  const inVolume = (script: string) => runOnce(params, imageOf(params, 'postgres'), script, 'postgres-data');
  const [removeLog, restart] = [inVolume(`rm /data/pgdata/${folder}/queries.log`), `${kubectl} delete pod postgres-0`];
  const edit = (script: string) => editConfigMap(params, 'postgres-config', script);

  return {
    id: 'volume-full',
    hop: 'storage',
    culprits: [{ kind: 'ConfigMap', name: 'postgres-config' }],
    spoilers: /\bfull\b|no space|log_statement/i,

    // The volume must be small, and a node can mount no other filesystem on every machine.
    prepareCluster: async (context) =>
      void (await context.node(
        lines(
          `orders=$(cat ${root}/restore.sql)`,
          `mount -t tmpfs -o size=80m,uid=999,gid=999,mode=755 disk-1 ${root}`,
          `echo "$orders" >${root}/restore.sql`,
        ),
        node,
      )),
    breakManifests: (manifests) => appendTo(manifests, 'postgresql.conf', settings),
    async inject(context) {
      const fill = `yes "LOG:  statement: SELECT id, book FROM orders ORDER BY id LIMIT 5" >>${root}/pgdata/${folder}/queries.log 2>/dev/null || true`;
      await context.sh(
        lines(
          `${kubectl} scale statefulset/postgres --replicas 0`,
          `${kubectl} wait --for delete pod/postgres-0 --timeout 90s`,
        ),
      );
      await context.node(fill, node);
      await context.kube.patch('StatefulSet', 'postgres', { spec: { replicas: 1 } });
    },
    present: async (context) =>
      (await logGrows(context)) ?? (await liveConfigText(context, 'postgres')).includes(settings),
    symptom: 'the database crashed at each start',
    symptoms: databaseDown,

    hints: [
      {
        text: 'PostgreSQL starts, and ends at once. Its last lines say what it could not do.',
        run: crashLogs(params, '-l app=postgres --tail 5'),
        shows: /No space left on device/,
      },
      {
        text: 'The volume is full. You cannot run a shell in a container that crashes, but the volume is a folder on the node. See what uses the space before you delete anything.',
        run: lines(
          `kubectl get persistentvolume disk-1 -o jsonpath='{.spec.local.path}{"\\n"}'`,
          onNode(`df -h ${root}`, `du -sm ${root}/pgdata/* | sort -n | tail -n 4`),
        ),
        shows: /100%/,
      },
      {
        text: `${folder}/queries.log is a text log of every statement, and can go. pg_wal has a similar name but is a part of the data, so leave it alone. The log will fill the volume again unless you also turn it off.`,
        run: `${kubectl} describe configmap postgres-config | grep ^log`,
        shows: /log_statement/,
      },
    ],

    fixes: [
      {
        title: 'Turn the log off, delete it from a pod that mounts the claim, and start the database',
        run: lines(edit('/^ *logging_collector/d; /^ *log_statement/d'), removeLog, restart),
        tradeoff:
          "Messages go to the container's output again, where the kubelet rotates them. Such a pod also works where you have no shell on the node.",
      },
      {
        title: 'Log only slow statements, and delete the old log',
        run: lines(edit("s/log_statement = 'all'/log_min_duration_statement = 1000/"), removeLog, restart),
        tradeoff: 'You keep what the log was for. It still grows on the same volume as the data, but slowly.',
      },
    ],
    shortcuts: [
      workaround('delete the log, and change nothing else', lines(removeLog, restart), 'cause'),
      workaround(
        'log every statement by its duration',
        lines(edit("s/log_statement = 'all'/log_min_duration_statement = 0/"), removeLog, restart),
        'cause',
      ),
      stillBroken('delete the write-ahead log', lines(inVolume('rm /data/pgdata/pg_wal/0*'), restart), 'row'),
    ],

    lesson: {
      cause:
        "`log_statement = 'all'` had been left on, and PostgreSQL wrote that log to its data volume until no space was left.",
      blindSpot:
        'A claim shows its size, and never how much is used. The node had plenty of space, so it reported no disk pressure.',
      prevention:
        "Log to the container's output, and alert on kubelet_volume_stats_available_bytes while there is still time to act.",
      docs: docsAt('concepts/cluster-administration/logging'),
    },
  };
};
