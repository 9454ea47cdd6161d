import { factsOf } from '../../../src/cluster/baseline/baseline.ts';
import { type NodeFacts, readNodeFacts } from '../../../src/cluster/baseline/node.ts';
import { shortName } from '../../../src/cluster/node-names.ts';
import type { ClusterContext, OwnCluster } from '../desired.ts';
import { apartFrom, type Difference, type Objection, objectTo } from '../difference.ts';

type Judge = (context: ClusterContext, before: NodeFacts, now: NodeFacts) => Promise<Objection[]>;

/** All nodes have the same image, so a difference names its node only once it is known to be that node's own. */
export const objectToNode = (
  path: string[],
  sentence: string,
  values?: Pick<Difference, 'before' | 'after'>,
): Objection => objectTo({ kind: 'Node', name: '' }, path, sentence, values);

const beingRead = new WeakMap<ClusterContext, Map<string | undefined, Promise<NodeFacts>>>();

/** Several guards ask at the same moment, and share one reading. */
export function currentFacts(context: ClusterContext, name = context.nodes?.[0]): Promise<NodeFacts> {
  const readings = beingRead.get(context) ?? new Map();
  const read = () => readNodeFacts((script) => context.node(script, name)).finally(() => readings.delete(name));
  beingRead.set(context, readings.set(name, readings.get(name) ?? read()));
  return readings.get(name);
}

/** Judges each node by its facts when it was new and now. In the context that `judge` gets, `node` reaches that node. */
export async function judgeNodes(context: ClusterContext, cluster: OwnCluster, judge: Judge): Promise<Objection[]> {
  const { nodes: names = [undefined] } = context;
  const found = names.map(async (name) => {
    const node = (script: string) => context.node(script, name);
    const all = await judge({ ...context, node }, factsOf(cluster.baseline(), name), await currentFacts(context, name));
    const where = name && names.length > 1 ? `Node ${shortName(name)}: ` : '';
    return apartFrom(cluster.untouched, all).map(({ object, sentence, ...rest }) => ({
      ...rest,
      object: { ...object, name: name ?? '' },
      sentence: where + sentence,
    }));
  });
  return (await Promise.all(found)).flat();
}
