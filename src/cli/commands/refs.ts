import { exit, Problem } from '../../kit/problem.ts';
import { inert } from '../../kit/text.ts';
import { Graph } from '../../wiring/graph.ts';
import { type Item, titleOf } from '../../wiring/items.ts';
import { findWorkload, parseWorkload, portsMeant, referencesTo } from '../../wiring/refs.ts';
import type { Context } from '../context.ts';
import { describeUnread, readManifestFiles, type Unread } from '../manifest-files.ts';
import { answer, table } from '../print.ts';

export async function run(context: Context, workload: string, given: string[]): Promise<number> {
  const { port, container, filename = [], namespace } = context.options;
  if (!port && !container)
    throw new Problem('Which port?', 'Give --port NUMBER, --port NAME or --container NAME.', exit.usage);
  const wanted = parseWorkload(workload);
  wanted.namespace ??= namespace;
  const paths = [...given, ...filename];
  const { items, unread } =
    paths.length > 0 ? await readManifestFiles(paths) : await fromCluster(context, wanted.namespace);
  for (const each of unread) console.error(inert(`faultdrill: ${describeUnread(each)}`));

  const graph = new Graph(items);
  const pods = findWorkload(graph, wanted);
  const ports = portsMeant(pods, { port, container });
  const refs = ports.flatMap((each) => referencesTo(graph, pods, each));
  const subject = `port ${ports.join(', ')} of ${titleOf(pods.item)}`;
  const rows = refs.map(({ kind, name, port, how, file, line }) => [
    `${kind} ${name}`,
    String(port),
    file ? `${how} (${file}:${line})` : how,
  ]);
  answer(
    context,
    { workload: { kind: pods.item.kind, namespace: pods.item.namespace ?? null, name: pods.item.name }, ports, refs },
    () =>
      refs.length > 0
        ? `${inert(`These point at ${subject}:`)}\n\n${table([['OBJECT', 'PORT', 'HOW'], ...rows])}`
        : inert(`No Service, Ingress, probe or NetworkPolicy points at ${subject}.`),
  );
  return unread.length > 0 ? exit.usage : exit.ok;
}

async function fromCluster({ options }: Context, namespace?: string): Promise<{ items: Item[]; unread: Unread[] }> {
  const [{ reach, explainRefusal }, { wiringIn }] = await Promise.all([
    import('../../staging/reach.ts'),
    import('../../staging/wiring.ts'),
  ]);
  const staging = reach(options);
  return {
    items: await wiringIn(staging.kube.in(namespace ?? staging.access.namespace)).catch(explainRefusal),
    unread: [],
  };
}
