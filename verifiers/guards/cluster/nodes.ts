import { factsOf } from '../../../src/cluster/baseline/baseline.ts';
import { type NodeFacts, readNodeFacts } from '../../../src/cluster/baseline/node.ts';
import { shortName } from '../../../src/cluster/node-names.ts';
import type { ClusterContext, OwnCluster } from '../reference.ts';

type Judge = (context: ClusterContext, before: NodeFacts, now: NodeFacts) => Promise<string[]>;

const beingRead = new WeakMap<ClusterContext, Map<string | undefined, Promise<NodeFacts>>>();

/** Several guards ask at the same moment, and share one reading. */
export function currentFacts(context: ClusterContext, name = context.nodes?.[0]): Promise<NodeFacts> {
  const readings = beingRead.get(context) ?? new Map();
  const read = () => readNodeFacts((script) => context.node(script, name)).finally(() => readings.delete(name));
  beingRead.set(context, readings.set(name, readings.get(name) ?? read()));
  return readings.get(name);
}

/** Judges each node by its facts when it was new and now. In the context that `judge` gets, `node` reaches that node. */
export async function judgeNodes(context: ClusterContext, cluster: OwnCluster, judge: Judge): Promise<string[]> {
  const { nodes: names = [undefined] } = context;
  const found = names.map(async (name) => {
    const node = (script: string) => context.node(script, name);
    const all = await judge({ ...context, node }, factsOf(cluster.baseline(), name), await currentFacts(context, name));
    const sentences = all.filter((sentence) => !cluster.untouched.includes(sentence));
    return name && names.length > 1 ? sentences.map((sentence) => `Node ${shortName(name)}: ${sentence}`) : sentences;
  });
  return (await Promise.all(found)).flat();
}
