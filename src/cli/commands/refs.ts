import { describeUnread, readManifestFiles, type Unread } from '../../staging/lint/files.ts';
import { Graph } from '../../staging/lint/graph.ts';
import { type Item, titleOf } from '../../staging/lint/items.ts';
import { findWorkload, parseWorkload, portsMeant, referencesTo } from '../../staging/lint/refs.ts';
import { exit, Problem } from '../../util/problem.ts';
import { inert } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { printResult, table } from '../output/print.ts';

export async function run(context: CommandContext, workload: string, given: string[]): Promise<number> {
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
  printResult(
    context,
    { workload: { kind: pods.item.kind, namespace: pods.item.namespace ?? null, name: pods.item.name }, ports, refs },
    () =>
      refs.length > 0
        ? `${inert(`These point at ${subject}:`)}\n\n${table([['OBJECT', 'PORT', 'HOW'], ...rows])}`
        : inert(`No Service, Ingress, probe or NetworkPolicy points at ${subject}.`),
  );
  return unread.length > 0 ? exit.usage : exit.ok;
}

async function fromCluster(
  { options }: CommandContext,
  namespace?: string,
): Promise<{ items: Item[]; unread: Unread[] }> {
  const [{ reach, explainRefusal }, { wiringIn }] = await Promise.all([
    import('../../staging/reach.ts'),
    import('../../staging/lint/cluster.ts'),
  ]);
  const staging = reach(options);
  return {
    items: await wiringIn(staging.kube.in(namespace ?? staging.access.namespace)).catch(explainRefusal),
    unread: [],
  };
}
