import { randomUUID } from 'node:crypto';
import { guard } from '../../../verifiers/combinators.ts';
import { protects } from '../../../verifiers/guards/desired.ts';
import { listed } from '../../../verifiers/guards/difference.ts';
import type { DrillContext, Verifier } from '../../api/app.ts';
import { isKind, keyOf } from '../../kube/kinds.ts';
import type { KubeObject, Pod } from '../../kube/objects.ts';
import { isReady } from '../../kube/objects.ts';
import { podsOf } from '../../kube/workload.ts';
import { secretValuesIn } from '../../secrets/values.ts';
import { succeeded } from '../../traffic/request.ts';
import { namedSecretsIn } from '../changes/secrets.ts';
import { askDatabase, postgresPort, runsPostgres } from '../database/ask.ts';
import type { DatabaseFacts } from '../database/facts.ts';
import { databaseObjections, namesOf } from '../database/facts.ts';
import type { Entry, Ledger } from '../ledger/ledger.ts';
import { isUsedByName } from '../ledger/names.ts';
import { changesInPods, changesOnNodes, createdPods } from '../ledger/shells.ts';
import type { Judged } from './judged.ts';

/** Each PostgreSQL server of the app has the roles, the schema and the rows that it had, and the same logins work. */
export function databasesKept({ app, desired, ledger }: Judged): Verifier {
  return guard('database', "The database's rows, schema and roles are as they were", async (context) => {
    if (!protects(desired, 'data')) return undefined;
    const played = await ledger();
    const passwords = secretValuesIn(desired.healthy).concat(namedSecretsIn(desired.healthy));
    const found = played.now.filter(runsPostgres).map(async (workload) => {
      const declared = app.databases?.[workload.metadata.name];
      const { facts = declared, onlyIn } = played.outage.databases?.[keyOf(workload)] ?? {};
      const pod = podsOf(workload, played.pods).find(isReady);
      if (!facts || !pod || (onlyIn ?? pod.metadata.uid) !== pod.metadata.uid || !mayHaveChanged(workload, played))
        return [];
      const now = await askDatabase(context, pod);
      if (!now)
        return [`${workload.metadata.name} no longer lets its administrator in, so its data cannot be checked.`];
      // The app may write rows on a timer, so they are compared only if the player may have run SQL.
      const isCompared = (key: string) => mayHaveRunSql(played) || !key.startsWith('rows ');
      const expected = Object.fromEntries(Object.entries(facts).filter(([key]) => isCompared(key)));
      // After a command in the server's own pod, `verify` replaces that pod.
      const isReplaced = changesInPods(played).some((command) => command.pod === pod.metadata.name);
      const untried = namesOf(now, 'waiting').filter((name) => !isReplaced && !(`waiting ${name}` in facts));
      return [
        ...(await changedLogins(context, pod, [facts, now], passwords)),
        ...databaseObjections(expected, now),
        ...untried.map(
          (name) =>
            `The setting ${name} waits for the server's next start, which may fail. Reset it, or restart the server.`,
        ),
      ];
    });
    return listed((await Promise.all(found)).flat().map((sentence) => ({ sentence })));
  });
}

function mayHaveRunSql(played: Ledger): boolean {
  const hasForwarded = played.requests?.some(({ objectRef }) => objectRef?.subresource === 'portforward') ?? true;
  return hasForwarded || [changesInPods, changesOnNodes, createdPods].some((find) => find(played).length > 0);
}

/** Asking takes a moment, and is not needed if the player has had no way to the database's files or its port. */
function mayHaveChanged(workload: KubeObject, played: Ledger): boolean {
  const isOwn = ({ object }: Entry) =>
    keyOf(object) === keyOf(workload) || isUsedByName(object) || isKind(object, 'PersistentVolume');
  const hasDeleted = played.requests?.some(({ verb }) => verb.startsWith('delete')) ?? false;
  return mayHaveRunSql(played) || played.entries.some(isOwn) || hasDeleted;
}

/** Each attempt takes one of the server's connections. */
const mostPasswords = 30;

async function changedLogins(
  { send }: DrillContext,
  pod: Pod,
  [expected, now]: [DatabaseFacts, DatabaseFacts],
  passwords: string[],
): Promise<string[]> {
  const address = { protocol: 'postgres', host: pod.status?.podIP ?? '', port: postgresPort } as const;
  const logsIn = async (user: string, password: string) => {
    const requests = namesOf(now, 'database')
      .slice(0, 5)
      .map((database) => ({ ...address, login: { user, password, database } }));
    return (await send(requests)).some(succeeded);
  };
  const sentences: string[] = [];
  for (const role of namesOf(expected, 'role').filter((name) => now[`role ${name}`]?.includes('LOGIN'))) {
    const wasOpen = namesOf(expected, 'rule').some((rule) => !/ (127\.0\.0\.1|::1) /.test(rule));
    if (!wasOpen && (await logsIn(role, randomUUID())))
      sentences.push(`The database now lets ${role} in with any password.`);
    // The same password is stored with another salt each time that it is set.
    if ([undefined, now[`password ${role}`]].includes(expected[`password ${role}`])) continue;
    let works = false;
    for (const password of passwords.slice(0, mostPasswords)) works ||= await logsIn(role, password);
    if (!works) sentences.push(`The password of role ${role} is no longer one that the app was deployed with.`);
  }
  return sentences;
}
