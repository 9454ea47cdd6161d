import type { DrillContext, Verifier } from '../../src/api/app.ts';
import { labelSelector } from '../../src/api/commands.ts';
import { livePods, liveWorkload } from '../../src/api/live.ts';
import { fail, pass } from '../../src/api/observation.ts';
import { podSelectorOf } from '../../src/api/target.ts';
import { shortName } from '../../src/cluster/node-names.ts';
import { scaled } from '../../src/util/deadline.ts';
import { succeeds } from '../../src/util/succeeds.ts';
import { judgeReplies } from '../replies.ts';
import { awaitPods } from './pods.ts';
import { type Traffic, withTraffic } from './traffic.ts';

/** Marks a node that this check has cordoned, so that it is uncordoned even if the check is killed. */
const mark = 'faultdrill/drained';

const setCordon = ({ kube }: DrillContext, node: string, isOn: boolean) =>
  kube.patch('Node', node, {
    metadata: { annotations: { [mark]: isOn ? 'true' : null } },
    spec: { unschedulable: isOn || null },
  });

async function cleanUp(context: DrillContext): Promise<void> {
  for (const { metadata } of await context.kube.list('Node'))
    if (metadata.annotations?.[mark]) await setCordon(context, metadata.name, false);
}

/** Why `kubectl drain` did not finish, or undefined if it did. */
async function drain(context: DrillContext, node: string, labels: string): Promise<string | undefined> {
  await setCordon(context, node, true);
  const flags = `--pod-selector ${labels} --ignore-daemonsets --delete-emptydir-data`;
  // kubectl retries a refused eviction for ever, so it gets a long time only if the first one would be allowed.
  const run = (more: string) => succeeds(context.sh(`kubectl drain ${node} ${flags} ${more}`));
  const isDrained = (await run(`--dry-run=server --timeout ${scaled(1)}s`)) && (await run(`--timeout ${scaled(60)}s`));
  return isDrained ? undefined : `The drain of node ${shortName(node)} did not finish.`;
}

/**
 * Drains the node that has the most pods of the workload, and uncordons it again. Only that workload's pods are evicted.
 * The drain must finish, and no request may fail. Its id is `drain`.
 */
export function drains(name: string, traffic: Traffic): Verifier {
  return {
    id: 'drain',
    title: `A node of ${name} can be drained with no failed request`,
    kind: 'traffic',
    disrupts: `drain the pods of ${name} from one node while it sends requests, and then uncordon that node`,
    cleanUp,
    async observe(context) {
      const earlier = await awaitPods(context, name, 60);
      const workload = await liveWorkload(context, name);
      if (earlier || !workload) return fail(`No node can be drained yet: ${earlier}.`, 'too few pods');
      const used = (await livePods(context, name)).map(({ spec }) => spec.nodeName ?? '');
      const countOn = (node: string) => used.filter((each) => each === node).length;
      const [node = ''] = used.toSorted((a, b) => countOn(b) - countOn(a) || a.localeCompare(b));
      const work = async () => {
        const stuck = await drain(context, node, labelSelector(podSelectorOf(workload)));
        const missing = stuck ? undefined : await awaitPods(context, name, 30);
        if (stuck) return fail(stuck, 'unfinished');
        return missing ? fail(`With one node drained, ${missing}.`, 'too few pods') : undefined;
      };
      const { result, replies } = await withTraffic(context, traffic, work).finally(() => cleanUp(context));
      return (
        result ??
        judgeReplies(replies, traffic, 'requests', 'During the drain, ') ??
        pass(`All ${replies.length} requests were answered during the drain of node ${shortName(node)}.`)
      );
    },
  };
}
