import { chooseSupply } from '../cluster/choose.ts';
import { ensureProgram } from '../cluster/host/programs.ts';
import { readCluster } from '../cluster/record.ts';
import { slotsOf } from '../cluster/remove.ts';
import { readTenancy, type Tenancy } from '../cluster/shared/record.ts';
import type { Venue } from '../drill/venue.ts';
import { exit, Problem } from '../kit/problem.ts';
import type { Progress } from '../kit/progress.ts';
import type { Context, Options } from './context.ts';
import { progressFor } from './progress.ts';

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
export function venueFor(context: Context, kubernetes = context.options.kubernetes): Venue {
  const { home, slot, options } = context;
  const progress = progressFor(context);
  const prepare = async () => {
    // A drill stays with the supply that its cluster came from, while that supply works.
    const earlier = readCluster(slot)?.tools.supply;
    const supply = await chooseSupply(home, options.supply ?? earlier, kubernetes).catch((error: unknown) => {
      if (options.supply || !earlier) throw error;
      return chooseSupply(home, undefined, kubernetes);
    });
    return supply.prepare(home, progress, kubernetes);
  };
  return {
    slot,
    progress,
    kubernetes,
    stock: once(prepare),
    tenancy: isShared(options) ? once(() => tenancyFor(context, progress)) : undefined,
  };
}

async function tenancyFor({ home, slot, options }: Context, progress: Progress): Promise<Tenancy> {
  const lease = await (await import('../cluster/shared/lease.ts')).drawUpLease(options, readTenancy(slot));
  const atHand = slotsOf(home)
    .map((each) => readCluster(each)?.tools.kubectl)
    .find(Boolean);
  return {
    ...lease,
    namespace: `drill-${lease.owner}`,
    kubectl: atHand ?? (await ensureProgram(home, 'kubectl', progress, lease.kubernetes)),
  };
}
