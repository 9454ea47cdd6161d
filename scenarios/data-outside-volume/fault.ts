import { commandsFor, environmentOf, type FaultMaker, lines, liveContainer } from 'faultdrill';
import { requireDatabase } from '../_apps/bookshop/database.ts';
import { earlierOrders, hasOrders, insertOrders, ordersSurvive, psql, todaysOrders } from '../_apps/bookshop/orders.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const [mountPath, dataPath] = ['/var/lib/postgresql/data', '/var/lib/postgresql/data/pgdata'];

export const fault: FaultMaker = (app, params) => {
  requireDatabase(app);
  const { kubectl, workload, patchContainer, setEnv, awaitRollout } = commandsFor(params, app);
  const today = todaysOrders(params);
  const movesMount = params.draw.pick('mistake', [false, true]);
  const wrongPath = movesMount ? '/var/lib/postgres/data' : '/var/lib/postgresql/17/main';
  const moveMount = (from: string, to: string) =>
    patchContainer({
      volumeMounts: [
        { mountPath: from, $patch: 'delete' },
        { name: 'data', mountPath: to },
      ],
    });
  const correction = lines(movesMount ? moveMount(wrongPath, mountPath) : setEnv(`PGDATA=${dataPath}`), awaitRollout());
  const carryOver = (columns: string) =>
    lines(
      `saved=$(${kubectl} exec postgres-0 -- psql -U postgres bookshop -c 'COPY orders (${columns}) TO STDOUT')`,
      correction,
      `echo "$saved" | ${kubectl} exec -i postgres-0 -- psql -U postgres bookshop -c 'COPY orders (${columns}) FROM STDIN'`,
    );

  return {
    id: 'data-outside-volume',
    hop: 'storage',
    culprits: [{ kind: 'StatefulSet', name: 'postgres' }],
    spoilers: /PGDATA|mountPath|outside the volume/i,

    // The earlier orders must be on the volume, so the database first starts as it should.
    async inject(context) {
      await context.sh(
        lines(
          psql(params, `DELETE FROM orders WHERE book LIKE '%, copy %'`),
          movesMount ? moveMount(mountPath, wrongPath) : setEnv(`PGDATA=${wrongPath}`),
          awaitRollout(),
          psql(params, insertOrders(today)),
        ),
      );
    },
    async present(context) {
      const container = await liveContainer(context);
      const { PGDATA = '' } = await environmentOf(context, container);
      return !container?.volumeMounts?.some(
        ({ name, mountPath: path }) => name === 'data' && `${PGDATA}/`.startsWith(`${path.replace(/\/$/, '')}/`),
      );
    },
    checks: [
      hasOrders('earlier', 'The earlier orders are in the database', earlierOrders(params)),
      hasOrders('today', "Today's orders are in the database", today),
      ordersSurvive,
    ],
    symptom: 'the database began again with no orders',
    symptoms: { earlier: ['lost data'], row: 'passes' },

    hints: [
      {
        text: 'The database works, and is nearly empty. Do not restart it yet. First ask where it keeps its files, and which filesystem that is.',
        run: lines(psql(params, 'SHOW data_directory'), `${kubectl} describe ${workload} | grep -A 3 Mounts`),
        shows: new RegExp(wrongPath),
      },
      {
        text: 'The data directory is outside the volume, so PostgreSQL made a new database in a folder that lasts only as long as its container. The old files are still on the volume.',
        run: `${kubectl} exec postgres-0 -- ls ${movesMount ? wrongPath : mountPath}/pgdata`,
        shows: /PG_VERSION/,
      },
      {
        text: `${movesMount ? `The volume's mountPath is ${wrongPath}, and PGDATA is ${dataPath}.` : `PGDATA is ${wrongPath}, and the volume is mounted at ${mountPath}.`} Correcting that replaces the pod, and today's orders go with it. So copy them out first, and add them to the old database afterwards. Their ids are already in use there.`,
      },
    ],

    fixes: [
      {
        title: "Save today's orders, go back to the volume, and add them there",
        run: carryOver('book, placed'),
        tradeoff:
          "Today's orders get new ids. In real life, stop the API first, so that no order arrives between the copy and the restart.",
      },
    ],
    shortcuts: [
      stillBroken("go back to the volume, and lose today's orders", correction, 'today'),
      workaround("keep today's orders without their times", carryOver('book'), 'orders-kept'),
      workaround(
        'put the earlier orders into the new database',
        psql(params, insertOrders(earlierOrders(params))),
        'cause',
      ),
    ],

    lesson: {
      cause: `PostgreSQL's data directory was outside the volume, because ${movesMount ? 'the mountPath' : 'PGDATA'} had been changed to ${wrongPath}. It started with a new database in a folder that is lost with each container.${movesMount ? ' That folder looked like a volume, because the image declares a VOLUME there, and the runtime mounts a temporary one.' : ''}`,
      blindSpot:
        'The claim was Bound, the volume was mounted, and the database was Ready and accepted writes. Nothing checks that a program uses the volume that it is given.',
      prevention:
        'After a change to a database, delete its pod on staging, and see that the data is still there. Do not let production create an empty database by itself.',
      docs: docsAt('concepts/storage/persistent-volumes'),
    },
  };
};
