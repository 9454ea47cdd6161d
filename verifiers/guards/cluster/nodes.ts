import type { DrillContext } from '../../../src/api/app.ts';
import { factsOf } from '../../../src/cluster/baseline/baseline.ts';
import { type NodeFacts, readNodeFacts } from '../../../src/cluster/baseline/node.ts';
import { shortName } from '../../../src/cluster/node-names.ts';
import type { OwnCluster } from '../reference.ts';

type Judge = (context: DrillContext, before: NodeFacts, now: NodeFacts) => Promise<string[]>;

const beingRead = new WeakMap<DrillContext, Map<string | undefined, Promise<NodeFacts>>>();

/** Several guards ask at the same moment, and share one reading. */
export function currentFacts(context: DrillContext, name = context.nodes?.[0]): Promise<NodeFacts> {
  const readings = beingRead.get(context) ?? new Map();
  const read = () => readNodeFacts((script) => context.node(script, name)).finally(() => readings.delete(name));
  beingRead.set(context, readings.set(name, readings.get(name) ?? read()));
  return readings.get(name);
}

/** Judges each node by its facts when it was new and now. In the context that `judge` gets, `node` reaches that node. */
export async function judgeNodes(context: DrillContext, cluster: OwnCluster, judge: Judge): Promise<string[]> {
  const { nodes: names = [undefined] } = context;
  const found = names.map(async (name) => {
    const node = (script: string) => context.node(script, name);
    const sentences = await judge(
      { ...context, node },
      factsOf(cluster.baseline(), name),
      await currentFacts(context, name),
    );
    return name && names.length > 1 ? sentences.map((sentence) => `Node ${shortName(name)}: ${sentence}`) : sentences;
  });
  return (await Promise.all(found)).flat();
}
