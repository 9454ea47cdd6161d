import { readCluster } from '../../../cluster/record.ts';
import { drillDirectories } from '../../../cluster/remove.ts';
import { chooseSupply } from '../../../cluster/supplies/choose.ts';
import { ensureProgram } from '../../../cluster/supplies/host/programs.ts';
import type { DrillOptions } from '../../../drill/lifecycle/options.ts';
import { readTeamNamespace, type TeamNamespace } from '../../../environment/namespace/record.ts';
import { exit, Problem } from '../../../util/problem.ts';
import type { Progress } from '../../../util/progress.ts';
import type { CommandContext, Options } from '../../context.ts';
import { progressFor } from '../../output/progress.ts';

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** Nothing is ever broken on a cluster that was not named. */
export function isShared({ context, kubeconfig, probeImage, kubernetes }: Options): boolean {
  if (context && kubernetes)
    throw new Problem(
      '--kubernetes chooses the version of a kind cluster, and a cluster of your own already has one.',
      'Leave out --kubernetes or --context.',
      exit.usage,
    );
  if (context || !(kubeconfig || probeImage)) return Boolean(context);
  throw new Problem(
    '--kubeconfig and --probe-image are for a cluster of your own, which is never guessed.',
    'Name it with --context.',
    exit.usage,
  );
}

/** `kubernetes` is given for a drill that has begun, which keeps its version. */
export function venueFor(context: CommandContext, kubernetes = context.options.kubernetes): DrillOptions {
  const { home, directory, options } = context;
  const progress = progressFor(context);
  const prepare = async () => {
    // A drill stays with the supply that its cluster came from, while that supply works.
    const earlier = readCluster(directory)?.tools.supply;
    const supply = await chooseSupply(home, options.supply ?? earlier, kubernetes).catch((error: unknown) => {
      if (options.supply || !earlier) throw error;
      return chooseSupply(home, undefined, kubernetes);
    });
    return supply.prepare(home, progress, kubernetes);
  };
  return {
    directory,
    progress,
    kubernetes,
    artifacts: once(prepare),
    teamNamespace: isShared(options) ? once(() => tenancyFor(context, progress)) : undefined,
  };
}

async function tenancyFor({ home, directory, options }: CommandContext, progress: Progress): Promise<TeamNamespace> {
  const sharedCluster = await (await import('../../../environment/namespace/shared-cluster.ts')).inspectSharedCluster(
    options,
    readTeamNamespace(directory),
  );
  const atHand = drillDirectories(home)
    .map((each) => readCluster(each)?.tools.kubectl)
    .find(Boolean);
  return {
    ...sharedCluster,
    namespace: `drill-${sharedCluster.owner}`,
    kubectl: atHand ?? (await ensureProgram(home, 'kubectl', progress, sharedCluster.kubernetes)),
  };
}
