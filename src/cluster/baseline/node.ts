import { readFileSync } from 'node:fs';
import { volumesFolder } from '../../api/nodes.ts';
import { quote } from '../../util/quote.ts';
import type { NodeShell } from '../cluster.ts';

/** The output of facts.sh, keyed by "TYPE NAME". */
export type NodeFacts = Record<string, string>;

export const backupFolder = '/var/lib/as-made';
/** For these files, restoring the backup and restarting the service is enough to undo a change. */
const restorableFiles =
  /^\/(root\/|etc\/systemd\/system\/kubelet|etc\/default\/kubelet|var\/lib\/kubelet\/|etc\/kubernetes\/kubelet\.conf$|etc\/cni\/net\.d\/.|etc\/containerd\/config\.toml$|etc\/kubernetes\/manifests\/kube-(scheduler|controller-manager)\.yaml$)/;

export const factsScript = (): string => readFileSync(new URL('facts.sh', import.meta.url), 'utf8');

/** `first` is a script to run before the facts are read. */
export async function readNodeFacts(node: (script: string) => Promise<string>, first = ''): Promise<NodeFacts> {
  const printed = await node(`${first}\n${factsScript()}`);
  const facts = printed.split('\0').filter(Boolean);
  return Object.fromEntries(
    facts.map((fact) => [fact.slice(0, fact.lastIndexOf('\t')), fact.split('\t').at(-1) ?? '']),
  );
}

export async function snapshotNode(node: NodeShell): Promise<NodeFacts> {
  const paths =
    '/root /etc/systemd /etc/default /etc/kubernetes/manifests /etc/kubernetes/kubelet.conf /etc/cni /etc/containerd /var/lib/kubelet/*.yaml /var/lib/kubelet/*.env';
  // A worker may have no folder for static pods.
  const backUp = `mkdir -p ${backupFolder} /etc/kubernetes/manifests; cp --archive --parents ${paths} ${backupFolder}`;
  const facts = Object.entries(await readNodeFacts(node, backUp));
  return Object.fromEntries(facts.filter(([name]) => !name.startsWith('process ')));
}

/** The facts leave this folder out, because a database changes its files all the time. */
const removeVolumes = `[ ! -e ${volumesFolder} ] || {
  findmnt --list --noheadings --output TARGET | grep '^${volumesFolder}/' | sort -r | xargs -r umount --lazy
  # A database that is being stopped may still create a file, so the folder is moved away first.
  old=$(mktemp -d /var/cache/volumes.XXXXXX); mv ${volumesFolder} $old; rm -rf /var/cache/volumes.* || true
}`;

/** Restores the node to its baseline. Returns true if there was a change to undo. */
export async function restoreNode(node: NodeShell, baseline: NodeFacts): Promise<boolean> {
  const script = undoCommands(baseline, await readNodeFacts(node, removeVolumes));
  if (script.length === 0) return false;
  await node('sh -e', { input: script.join('\n') });
  const [remaining] = differences(baseline, await readNodeFacts(node));
  if (remaining) throw new Error(`Could not undo a change on the node: ${remaining}.`);
  return true;
}

export function differences(before: NodeFacts, after: NodeFacts): string[] {
  // A sysctl appears whenever any program on the machine loads its kernel module.
  const isComparable = (name: string) => !name.startsWith('sysctl ') || (name in before && name in after);
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name] && isComparable(name));
}

/** Returns the shell commands that undo the differences. Throws if one cannot be undone reliably. */
export function undoCommands(before: NodeFacts, after: NodeFacts): string[] {
  const changes = differences(before, after);
  const commands = changes.flatMap((change) => {
    const [type, name] = [change.slice(0, change.indexOf(' ')), change.slice(change.indexOf(' ') + 1)];
    const added = !(change in before);
    if (type === 'process') return `kill -9 ${name} || true`;
    if (type === 'unit')
      return added
        ? `systemctl stop ${quote(name)}`
        : /^(kubelet|containerd)\.service$/.test(name)
          ? []
          : cannotUndo(change);
    // xargs splits the rule at the quotes that iptables-save wrote, and does no shell expansion.
    if (type === 'rule' && added && name.includes(' -D ')) return `printf %s ${quote(name)} | xargs iptables`;
    if (type === 'file' && added && !name.startsWith('/etc/containerd/')) return `rm -rf ${quote(name)}`;
    if (type === 'file' && restorableFiles.test(name))
      return `cp --archive --no-target-directory ${quote(backupFolder + name)} ${quote(name)}`;
    return cannotUndo(change);
  });
  const services = Object.entries({ containerd: /containerd/, kubelet: /kubelet|systemd|containerd/ })
    .filter(([, pattern]) => changes.some((change) => pattern.test(change)))
    .map(([name]) => `systemctl restart ${name}`);
  return services.length > 0 ? [...commands, 'systemctl daemon-reload', ...services] : commands;
}

function cannotUndo(change: string): never {
  throw new Error(`A change on the node cannot be undone reliably: ${change}.`);
}
