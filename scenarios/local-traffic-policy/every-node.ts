import { fail, pass, type Verifier } from 'faultdrill';

/** kube-proxy treats pods and the node itself as inside the cluster, so each node is called from another one. */
export const everyNode: Verifier = {
  id: 'every-node',
  title: 'The shop answers from outside on every node',
  kind: 'traffic',
  async observe({ kube, node, nodePort }) {
    const nodes = await kube.list('Node');
    const answers = nodes.map(async ({ status }, index) => {
      const address = status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
      const printed = await node(
        `curl --silent --noproxy '*' --max-time 3 http://${address}:${nodePort}/ || true`,
        nodes.at(index - 1)?.metadata.name,
      );
      return printed.includes('Welcome to the bookshop');
    });
    const silent = (await Promise.all(answers)).filter((hasAnswered) => !hasAnswered).length;
    return silent > 0
      ? fail(
          `${silent} of ${nodes.length} nodes gave no answer.`,
          silent === nodes.length - 1 ? 'one node answers' : 'silent nodes',
        )
      : pass(`All ${nodes.length} nodes answered.`);
  },
};
