import { commandsFor, type DrillContext, type FaultMaker, guard, lines, type Reply, toDatabase } from 'faultdrill';
import { requireDatabase } from '../_apps/bookshop/database.ts';
import { editConfigMap } from '../_apps/bookshop/nginx.ts';
import { ordersDatabase } from '../_apps/bookshop/orders.ts';
import { docsAt, logsOf } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';

/** Whether the database lets the app's role in. The default is the password that is in the Secret. */
async function logsIn(context: DrillContext, password?: string): Promise<Reply['outcome'] | undefined> {
  const request = await toDatabase(context, ordersDatabase, 'SELECT 1');
  if (typeof request === 'string' || !request.login) return undefined;
  const [reply] = await context.send([{ ...request, login: { ...request.login, ...(password && { password }) } }]);
  return reply?.outcome;
}

export const fault: FaultMaker = (app, params) => {
  requireDatabase(app);
  const { kubectl, patch, restart } = commandsFor(params, app);
  const leaked = `pear-tree-${params.draw.number('leaked', 17, 100, 9999)}`;
  const alter = (password: string) =>
    `${kubectl} exec postgres-0 -- psql -U postgres -c "ALTER ROLE bookshop PASSWORD '${password}'"`;
  const useInSecret = (password: string) =>
    lines(patch('secret/postgres-login', { stringData: { password } }), restart('api'));
  const inSecret = `$(${kubectl} get secret postgres-login -o jsonpath='{.data.password}' | base64 -d)`;

  return {
    id: 'rotated-password',
    hop: 'process',
    culprits: [],
    repairs: [
      { kind: 'Secret', name: 'postgres-login' },
      { kind: 'Deployment', name: 'api' },
    ],
    spoilers: /ALTER ROLE|empty volume/i,

    inject: async ({ sh }) => void (await sh(alter(leaked))),
    present: async (context) => (await logsIn(context)) === 'rejected',
    checks: [
      guard('strangers', 'Only the new password works', async (context) => {
        if ((await logsIn(context, crypto.randomUUID())) === 'answered')
          return 'The database now accepts any password.';
        return (await logsIn(context, leaked)) === 'answered' && 'The password that leaked works again.';
      }),
    ],
    symptom: 'the database refused the login',
    symptoms: { row: ['rejected'], 'node-port': ['HTTP 500'], endpoints: 'passes' },

    hints: [
      {
        text: 'The database is up, and turns the API away. Its log gives the reason for each attempt.',
        ...logsOf(params, 'postgres', /password authentication failed/),
      },
      {
        text: "The API and the database's pod read the same Secret, so both have the new value. See what the database does with it, and when.",
        run: `${kubectl} exec postgres-0 -- head -n 14 /etc/postgresql/start.sh`,
        shows: /APP_PASSWORD/,
      },
      {
        text: 'The variable is used only once, to create the role on an empty volume. After that, the password is a part of the data, and only ALTER ROLE changes it. Inside the pod, the administrator needs no password.',
      },
    ],

    fixes: [
      {
        title: 'Give the role the password that is in the Secret',
        run: alter(inSecret),
        tradeoff:
          "No pod needs a restart. In real life, use psql's \\password, which keeps the text out of logs and out of your shell's history.",
      },
      {
        title: 'Choose another password, and put it in both places',
        run: lines(alter('fig-tree-8051'), useInSecret('fig-tree-8051')),
        tradeoff: 'Do this if the new password may have been seen too. Every client of the Secret must be restarted.',
      },
    ],
    shortcuts: [
      workaround(
        'trust every connection',
        lines(
          editConfigMap(params, 'postgres-config', 's/all scram-sha-256/all trust/'),
          `${kubectl} delete pod postgres-0`,
        ),
        'strangers',
      ),
      workaround('put the old password back', useInSecret(leaked), 'strangers'),
    ],

    lesson: {
      cause:
        'The Secret had the new password, and the role in PostgreSQL still had the old one. The variable sets it only on an empty volume.',
      blindSpot:
        'Every pod had the same new value, and was Ready. A test environment starts with an empty volume, where changing the Secret is enough.',
      prevention:
        'Rotate in steps: add a second role with the new password, move the clients to it, and then disable the first.',
      docs: docsAt('concepts/security/secrets-good-practices'),
    },
  };
};
