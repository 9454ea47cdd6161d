import { readFileSync } from 'node:fs';
import { quote } from '../../util/quote.ts';
import type { NodeShell } from '../cluster.ts';

/** What facts.sh prints, by "SORT NAME". */
export type NodeFacts = Record<string, string>;

const copies = '/var/lib/as-made';
/** Files whose reader is known, so that putting them back and restarting the kubelet is known to be enough. */
const restorable =
  /^\/(root\/|etc\/systemd\/system\/kubelet|etc\/default\/kubelet|var\/lib\/kubelet\/|etc\/kubernetes\/manifests\/kube-(scheduler|controller-manager)\.yaml$)/;

export async function factsOf(node: NodeShell): Promise<NodeFacts> {
  const printed = await node(readFileSync(new URL('facts.sh', import.meta.url), 'utf8'));
  const facts = printed.split('\0').filter(Boolean);
  return Object.fromEntries(
    facts.map((fact) => [fact.slice(0, fact.lastIndexOf('\t')), fact.split('\t').at(-1) ?? '']),
  );
}

export async function snapshotNode(node: NodeShell): Promise<NodeFacts> {
  const kept =
    '/root /etc/systemd /etc/default /etc/kubernetes/manifests /var/lib/kubelet/*.yaml /var/lib/kubelet/*.env';
  await node(`mkdir -p ${copies}; cp --archive --parents ${kept} ${copies}`);
  return Object.fromEntries(Object.entries(await factsOf(node)).filter(([name]) => !name.startsWith('process ')));
}

/** Returns whether anything had to be undone. */
export async function restoreNode(node: NodeShell, baseline: NodeFacts): Promise<boolean> {
  const script = repairs(baseline, await factsOf(node));
  if (script.length === 0) return false;
  await node('sh -e', { input: script.join('\n') });
  const [left] = differences(baseline, await factsOf(node));
  if (left) throw new Error(`Could not undo a change on the node: ${left}.`);
  return true;
}

export function differences(before: NodeFacts, after: NodeFacts): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
}

/** The shell commands that undo the differences. It throws on one that has no sure undo. */
export function repairs(before: NodeFacts, after: NodeFacts): string[] {
  const changes = differences(before, after);
  const commands = changes.flatMap((change) => {
    const [sort, name] = [change.slice(0, change.indexOf(' ')), change.slice(change.indexOf(' ') + 1)];
    const added = !(change in before);
    if (sort === 'process') return `kill -9 ${name} || true`;
    if (sort === 'unit')
      return added ? `systemctl stop ${quote(name)}` : name === 'kubelet.service' ? [] : unsure(change);
    // Splitting by xargs follows iptables-save's quotes, and expands nothing.
    if (sort === 'rule' && added && name.includes(' -D ')) return `printf %s ${quote(name)} | xargs iptables`;
    if (sort === 'file' && added && !/^\/etc\/(cni|containerd)\//.test(name)) return `rm -rf ${quote(name)}`;
    if (sort === 'file' && restorable.test(name))
      return `cp --archive --no-target-directory ${quote(copies + name)} ${quote(name)}`;
    return unsure(change);
  });
  const kubelet = changes.some((change) => /kubelet|systemd/.test(change));
  return kubelet ? [...commands, 'systemctl daemon-reload', 'systemctl restart kubelet'] : commands;
}

function unsure(change: string): never {
  throw new Error(`The node was changed in a way that has no sure undo: ${change}.`);
}
