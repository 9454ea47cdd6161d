import type { DrillContext } from '../../../src/api/app.ts';
import { dryRunPod } from '../../../src/api/live.ts';
import { tolerate } from '../../../src/kube/objects.ts';
import { amountOf } from '../../../src/kube/quantity.ts';
import type { Objection } from '../difference.ts';
import { allContainers, objectToContainer, type Placed, type Versions } from './versions.ts';

const limitsOf = ({ container, template }: Placed): Record<string, string> => ({
  ...template.spec.resources?.limits,
  ...container.resources?.limits,
});

/** The resources that the container has a limit for, both with and without the faults. */
export function originalLimits({ healthy, deployed }: Pick<Versions, 'healthy' | 'deployed'>): string[] {
  const [before, broken] = [limitsOf(healthy), limitsOf(deployed)];
  // Where a CPU limit is the fault, removing it is a common and sound fix.
  return Object.keys(before).filter((name) => name in broken && (name !== 'cpu' || before.cpu === broken.cpu));
}

/** The container still has each limit, and the limit is low enough to have an effect. Any other value is allowed. */
export async function limitDifferences(context: DrillContext, versions: Versions): Promise<Objection[]> {
  const { healthy, live } = versions;
  if (!live) return [];
  // A limit of 0 is no limit, but it satisfies a ResourceQuota.
  const zeroed = Object.keys(limitsOf(healthy)).filter((name) => amountOf(limitsOf(live)[name] ?? 1) === 0);
  const names = [...new Set([...originalLimits(versions), ...zeroed])];
  const differences = names
    .filter((name) => amountOf(limitsOf(healthy)[name] ?? 0) > 0)
    .map(async (name) => {
      const limit = (await admittedLimit(context, live, name)) ?? limitsOf(live)[name] ?? '0';
      const amount = amountOf(limit);
      const object = (what: string) => objectToContainer(versions, ['limits', name], what, limit);
      if (amount === 0)
        return object(
          zeroed.includes(name) ? `has a ${name} limit of 0, which means no limit` : `no longer has a ${name} limit`,
        );
      const isRaised = amount > amountOf(limitsOf(healthy)[name] ?? 0);
      return isRaised && name === 'memory' && amount >= (await mostMemory(context))
        ? object(`has a memory limit of ${limit}, which is more than any node has`)
        : [];
    });
  return (await Promise.all(differences)).flat();
}

/** A LimitRange or a policy may set the limit of a new pod. */
async function admittedLimit(context: DrillContext, { container, template }: Placed, name: string) {
  const admitted = await dryRunPod(context, template);
  if (typeof admitted === 'string') return undefined;
  return allContainers(admitted).find((each) => each.name === container.name)?.resources?.limits?.[name];
}

async function mostMemory({ kube }: DrillContext): Promise<number> {
  const nodes = (await kube.list('Node').catch(tolerate(403))) ?? [];
  const amounts = nodes.flatMap(({ status }) => status?.allocatable?.memory ?? []).map(amountOf);
  return amounts.length > 0 ? Math.max(...amounts) : Infinity;
}
