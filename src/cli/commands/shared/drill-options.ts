import type { DrillDirectory } from '../../../cluster/home.ts';
import { drillDirectories } from '../../../cluster/lifecycle/remove.ts';
import { readCluster } from '../../../cluster/record.ts';
import { chooseSupply } from '../../../cluster/supplies/choose.ts';
import { ensureProgram } from '../../../cluster/supplies/host/programs.ts';
import type { Artifacts } from '../../../cluster/supplies/supply.ts';
import type { DrillOptions } from '../../../drill/lifecycle/options.ts';
import { readTeamNamespace, type TeamNamespace } from '../../../environment/namespace/record.ts';
import { type EnvironmentSource, providerFor } from '../../../environment/provider.ts';
import { exit, Problem, UsageProblem } from '../../../util/problem.ts';
import type { Progress } from '../../../util/progress.ts';
import type { CommandContext, Options } from '../../context.ts';
import { progressFor } from '../../output/spinner.ts';

function once<T>(create: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= create());
}

/** Whether the flags name a shared cluster. The current context is never a default, because drills break things. */
export function isShared({ context, kubeconfig, probeImage, kubernetes }: Options): boolean {
  if (context && kubernetes)
    throw new UsageProblem(
      '--kubernetes sets the version of a kind cluster, so it cannot be used with a cluster of your own.',
      'Leave out --kubernetes or --context.',
    );
  if (context || !(kubeconfig || probeImage)) return Boolean(context);
  throw new UsageProblem(
    '--kubeconfig and --probe-image are for a cluster of your own, and faultdrill does not guess which one.',
    'Name it with --context.',
  );
}

/** Returns a function that prepares a supply when it is first called. */
export function artifactsFor(
  context: CommandContext,
  progress: Progress,
  kubernetes = context.options.kubernetes,
): () => Promise<Artifacts> {
  const { home, directory, options } = context;
  return once(async () => {
    // A drill keeps the supply that its cluster came from, as long as that supply works.
    const earlier = readCluster(directory)?.tools.supply;
    const supply = await chooseSupply(home, options.supply ?? earlier, kubernetes).catch((error: unknown) => {
      if (options.supply || !earlier) throw error;
      return chooseSupply(home, undefined, kubernetes);
    });
    return supply.prepare(home, progress, kubernetes);
  });
}

/** If the flags name a shared cluster, returns a function that chooses the directory's namespace there. */
export function teamFor(
  options: Options,
  directory: DrillDirectory,
  progress: Progress,
): (() => Promise<TeamNamespace>) | undefined {
  if (!isShared(options)) return undefined;
  return once(async () => {
    const { inspectSharedCluster } = await import('../../../environment/namespace/shared-cluster.ts');
    const cluster = await inspectSharedCluster(options, readTeamNamespace(directory));
    const known = drillDirectories(directory.home)
      .map((each) => readCluster(each)?.tools.kubectl)
      .find(Boolean);
    const kubectl = known ?? (await ensureProgram(directory.home, 'kubectl', progress, cluster.kubernetes));
    return { ...cluster, namespace: `drill-${cluster.owner}`, kubectl };
  });
}

/** The handler of uncaught exceptions reports this and exits, which also ends the programs that are running. */
export function onStop(): never {
  throw new Problem(
    '`faultdrill stop` has stopped this command.',
    'Start a drill with `faultdrill play`.',
    exit.negative,
  );
}

/** Returns the options for a drill. For a reset, pass the version and namespace that it keeps as `existing`. */
export async function drillOptionsFor(
  context: CommandContext,
  existing?: Pick<EnvironmentSource, 'team'> & { kubernetes?: string },
): Promise<DrillOptions> {
  const { directory, options } = context;
  const progress = progressFor(context);
  const { kubernetes, team } = existing ?? {
    kubernetes: options.kubernetes,
    team: teamFor(options, directory, progress),
  };
  const provider = await providerFor({
    directory,
    progress,
    team,
    artifacts: artifactsFor(context, progress, kubernetes),
  });
  return { directory, progress, kubernetes, provider, onStop };
}
