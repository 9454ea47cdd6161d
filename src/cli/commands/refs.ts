import { describeUnread, readManifestFiles, type UnreadFile } from '../../staging/lint/input/files.ts';
import { Graph } from '../../staging/lint/model/graph.ts';
import type { Manifest } from '../../staging/lint/model/manifest.ts';
import { findWorkload, parseWorkload, referencesTo, resolvePorts } from '../../staging/lint/refs.ts';
import { exit, UsageProblem } from '../../util/problem.ts';
import { escapeControls } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';
import { refsJson, refsText } from '../output/refs.ts';

export async function run(context: CommandContext, workloadName: string, given: string[]): Promise<number> {
  const { port, container, filename = [], namespace } = context.options;
  if (!port && !container)
    throw new UsageProblem(
      'refs needs to know which port to search for.',
      'Give --port NUMBER, --port NAME or --container NAME.',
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
  printResult(context, refsJson(workload.manifest, ports, refs), () => refsText(workload.manifest, ports, refs));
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
