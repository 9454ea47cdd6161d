// Finds the PostgreSQL servers of an app, and asks them in their own pods.

import { readFileSync } from 'node:fs';
import type { DrillContext } from '../../api/app.ts';
import { placed } from '../../api/namespaces.ts';
import { templateOf } from '../../api/target.ts';
import { isWorkload, keyOf } from '../../kube/kinds.ts';
import type { Container, KubeObject, Pod, PodTemplate } from '../../kube/objects.ts';
import { isReady } from '../../kube/objects.ts';
import { keepsFiles, podsOf } from '../../kube/workload.ts';
import { quote } from '../../util/quote.ts';
import type { Played } from '../changes/played.ts';
import { changesInPods } from '../ledger/shells.ts';
import type { DatabaseFacts, DatabaseState } from './facts.ts';
import { namesOf, steadyFacts } from './facts.ts';

export const postgresPort = 5432;

const postgresIn = ({ spec }: PodTemplate): Container | undefined =>
  spec.containers.find(
    ({ image, ports = [] }) =>
      ports.some(({ containerPort }) => containerPort === postgresPort) ||
      /(^|\/)(postgres(ql)?|postgis|pgvector|timescaledb)([:@]|$)/.test(image),
  );

export const runsPostgres = (object: KubeObject): boolean =>
  isWorkload(object) && postgresIn(templateOf(object)) !== undefined;

const read = (name: string): string => readFileSync(new URL(name, import.meta.url), 'utf8');

/** Returns undefined if the server does not let its administrator in. */
export async function askDatabase({ sh }: DrillContext, pod: Pod): Promise<DatabaseFacts | undefined> {
  const { name, namespace = '' } = pod.metadata;
  const words = ['kubectl', '-n', namespace, 'exec', name, '-c', postgresIn(pod)?.name ?? '', '--'];
  const command = [...words, 'sh', '-c', read('describe.sh'), 'sh', read('describe.sql')].map(quote).join(' ');
  const printed = (await sh(`${command} || [ $? = 3 ]`)).trim();
  return printed ? Object.assign({}, ...printed.split('\n').map((line) => JSON.parse(line))) : undefined;
}

/**
 * Records the databases of an app that is healthy now. `between` sends traffic, so that what the app writes by itself
 * is left out. A server that cannot be asked, such as a pooler, is left out too.
 */
export async function recordDatabases(
  context: DrillContext,
  objects: KubeObject[],
  between: () => Promise<unknown>,
): Promise<Record<string, DatabaseState>> {
  const workloads = objects.filter(runsPostgres).map((object) => placed(object, context.namespace));
  if (workloads.length === 0) return {};
  const all = (
    await Promise.all(workloads.map(({ metadata }) => context.kube.in(metadata.namespace ?? '').list('Pod')))
  ).flat();
  const pods = workloads.map((workload) => podsOf(workload, all).find(isReady));
  const askAll = () => Promise.all(pods.map((pod) => pod && askDatabase(context, pod).catch(() => undefined)));
  const first = await askAll();
  await between();
  const second = await askAll();
  const states = workloads.flatMap((workload, index) => {
    const [pod, before, after] = [pods[index], first[index], second[index]];
    if (!pod || !before || !after) return [];
    return [
      [keyOf(workload), { facts: steadyFacts(before, after), onlyIn: keepsFiles(pod) ? undefined : pod.metadata.uid }],
    ];
  });
  return Object.fromEntries(states);
}

/** By pod: what `ALTER SYSTEM` has set in each server that the player has run something in. */
export async function alteredSettings(context: DrillContext, played: Played): Promise<Record<string, string[]>> {
  const entered = changesInPods(played).map(({ pod }) => pod);
  const known = Object.values(played.outage.databases ?? {}).flatMap(({ facts }) => Object.entries(facts));
  const found = played.pods
    .filter((pod) => entered.includes(pod.metadata.name) && isReady(pod) && postgresIn(pod))
    .map(async (pod) => {
      const facts = (await askDatabase(context, pod).catch(() => undefined)) ?? {};
      const isNew = (name: string) => !known.some(([key, value]) => key === `setting ${name}` && value === facts[key]);
      return [
        pod.metadata.name,
        namesOf(facts, 'setting')
          .filter(isNew)
          .map((name) => `${name} = '${facts[`setting ${name}`]}'`),
      ];
    });
  return Object.fromEntries(await Promise.all(found));
}
