import type { DrillContext } from '../../../src/api/app.ts';
import { factsOf } from '../../../src/cluster/baseline/baseline.ts';
import { type NodeFacts, readNodeFacts } from '../../../src/cluster/baseline/node.ts';
import { shortName } from '../../../src/cluster/node-names.ts';
import type { OwnCluster } from '../reference.ts';

type Judge = (context: DrillContext, before: NodeFacts, now: NodeFacts) => Promise<string[]>;

/** Judges each node by its facts when it was new and now. In the context that `judge` gets, `node` reaches that node. */
export async function judgeNodes(context: DrillContext, cluster: OwnCluster, judge: Judge): Promise<string[]> {
  const { nodes: names = [undefined] } = context;
  const found = names.map(async (name) => {
    const node = (script: string) => context.node(script, name);
    const sentences = await judge({ ...context, node }, factsOf(cluster.baseline(), name), await readNodeFacts(node));
    return name && names.length > 1 ? sentences.map((sentence) => `Node ${shortName(name)}: ${sentence}`) : sentences;
  });
  return (await Promise.all(found)).flat();
}
