import { describeUnread, readManifestFiles, type UnreadFile } from '../../staging/lint/input/files.ts';
import { Graph } from '../../staging/lint/model/graph.ts';
import { type Manifest, titleOf } from '../../staging/lint/model/manifest.ts';
import { findWorkload, parseWorkload, referencesTo, resolvePorts } from '../../staging/lint/refs.ts';
import { exit, Problem } from '../../util/problem.ts';
import { escapeControls } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { printResult, table } from '../output/print.ts';

export async function run(context: CommandContext, workloadName: string, given: string[]): Promise<number> {
  const { port, container, filename = [], namespace } = context.options;
  if (!port && !container)
    throw new Problem(
      'refs needs to know which port to search for.',
      'Give --port NUMBER, --port NAME or --container NAME.',
      exit.usage,
    );
  const wanted = parseWorkload(workloadName);
  wanted.namespace ??= namespace;
  const paths = [...given, ...filename];
  const { manifests, unread } =
    paths.length > 0 ? await readManifestFiles(paths) : await fromCluster(context, wanted.namespace);
  for (const each of unread) console.error(escapeControls(`faultdrill: ${describeUnread(each)}`));

  const graph = new Graph(manifests);
  const workload = findWorkload(graph, wanted);
  const ports = resolvePorts(workload, { port, container });
  const refs = ports.flatMap((each) => referencesTo(graph, workload, each));
  const target = `port ${ports.join(', ')} of ${titleOf(workload.manifest)}`;
  const rows = refs.map(({ kind, name, port, how, file, line }) => [
    `${kind} ${name}`,
    String(port),
    file ? `${how} (${file}:${line})` : how,
  ]);
  printResult(
    context,
    {
      workload: {
        kind: workload.manifest.kind,
        namespace: workload.manifest.namespace ?? null,
        name: workload.manifest.name,
      },
      ports,
      refs,
    },
    () =>
      refs.length > 0
        ? `${escapeControls(`These objects refer to ${target}:`)}\n\n${table([['OBJECT', 'PORT', 'HOW'], ...rows])}`
        : escapeControls(`No Service, Ingress, probe or NetworkPolicy refers to ${target}.`),
  );
  return unread.length > 0 ? exit.usage : exit.ok;
}

async function fromCluster(
  { options }: CommandContext,
  namespace?: string,
): Promise<{ manifests: Manifest[]; unread: UnreadFile[] }> {
  const [{ connectToCluster, explainApiError }, { listManifests }] = await Promise.all([
    import('../../staging/connection.ts'),
    import('../../staging/lint/input/cluster.ts'),
  ]);
  const cluster = connectToCluster(options);
  return {
    manifests: await listManifests(cluster.kube.in(namespace ?? cluster.access.namespace)).catch(explainApiError),
    unread: [],
  };
}
