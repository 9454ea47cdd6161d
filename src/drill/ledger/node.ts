// Accounts for each way in which a node differs from a new one. The guards `safe` and `reboot` judge its firewall and
// the files of its services.

import { dirname } from 'node:path';
import { objectToNode } from '../../../verifiers/guards/cluster/nodes.ts';
import type { ClusterContext } from '../../../verifiers/guards/desired.ts';
import { podTemplateIn } from '../../api/target.ts';
import type { NodeFacts } from '../../cluster/baseline/node.ts';
import { backupFolder, differences } from '../../cluster/baseline/node.ts';
import { isKind } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { quote } from '../../util/quote.ts';

export interface NodeBooks {
  /** The names of the facts that the faults changed on this node. */
  broken: string[];
  /** The faults' lessons and fixes, which name the files that a fix may change. */
  told: string;
  /** The folders that the app writes to. */
  appFolders: string[];
}

/** No program reads these by itself. */
const isScratch =
  /^\/(tmp|root|home|var\/tmp|var\/backups)(\/|$)|\/\.[^/]*\.sw.$|(~|\.(bak|backup|orig|old|save|disabled))$/;
const isSystem = /^\/(etc|usr|opt|s?bin|lib\w*|run\/systemd|var\/(lib|spool))\//;
const isOfService =
  /^\/(etc\/(kubernetes|systemd|default|cni|containerd)|(var\/lib|run)\/(kubelet|systemd)|usr\/local)\//;

/** An interface's peer gets a new number each time that the node starts. */
const isLike = (fact: string) => (other: string) => other.replace(/@if\d+/, '') === fact.replace(/@if\d+/, '');

/** The names of the facts that differ, and that nothing accounts for. */
export function unaccountedFacts(before: NodeFacts, now: NodeFacts, { broken, told, appFolders }: NodeBooks): string[] {
  return differences(before, now).filter((fact) => {
    const [type = '', name = ''] = fact.split(/ (.*)/s);
    // A process may be the player's own shell. One that the app depends on leaves its cause in place.
    if (type === 'rule' || type === 'process' || /^unit (kubelet|containerd)\./.test(fact)) return false;
    if (type === 'network' && [before, now].every((facts) => Object.keys(facts).some(isLike(fact)))) return false;
    const isAtFault = broken.some((each) => each.startsWith(`${type} `));
    if (type !== 'file') return !isAtFault;
    if (isScratch.test(name) || appFolders.some((folder) => `${name}/`.startsWith(`${folder}/`))) return false;
    if (!(fact in before) && (!isSystem.test(name) || /^\S+ \S+ d /.test(now[fact] ?? ''))) return false;
    const isNear = broken.some((each) => each.startsWith(`file ${dirname(name)}/`));
    return !(isAtFault && (isNear || isOfService.test(name) || told.includes(name)));
  });
}

/** A file that was edited and put back has another time. Where there is no backup, its size has to do. */
async function withoutPutBack({ node }: ClusterContext, facts: string[], before: NodeFacts, now: NodeFacts) {
  const withoutTime = (value?: string) => value?.replace(/ [\d.]+$/, '');
  const alike = facts.filter(
    (fact) => fact.startsWith('file ') && withoutTime(before[fact]) === withoutTime(now[fact]),
  );
  const paths = alike.map((fact) => quote(fact.slice('file '.length)));
  const compare = `for file in ${paths.join(' ')}; do [ ! -e "${backupFolder}$file" ] || cmp -s "$file" "${backupFolder}$file" || echo "file $file"; done`;
  const differing = alike.length > 0 ? (await node(compare)).split('\n') : [];
  return facts.filter((fact) => !alike.includes(fact) || differing.includes(fact));
}

function describeFact(fact: string, before: NodeFacts, now: NodeFacts): string {
  const [type = '', name = ''] = fact.split(/ (.*)/s);
  const fate = fact in before ? (fact in now ? 'was changed' : 'is gone') : 'is new';
  if (type === 'file') return `${name} on the node ${fate}.`;
  if (type === 'unit') return `${name} on the node ${fact in now ? 'was started' : 'was stopped'}.`;
  if (type === 'sysctl') return `The node's sysctl ${name} was changed from ${before[fact]} to ${now[fact]}.`;
  return `The node's ${type === 'mount' ? 'mount' : 'network setting'} \`${name.trim()}\` ${fate}.`;
}

export async function nodeLeftovers(context: ClusterContext, before: NodeFacts, now: NodeFacts, books: NodeBooks) {
  const facts = await withoutPutBack(context, unaccountedFacts(before, now, books), before, now);
  return facts.map((fact) => objectToNode([fact], describeFact(fact, before, now), { after: now[fact] }));
}

/** The folders of the node that these objects have as volumes. */
export function hostFoldersOf(objects: KubeObject[]): string[] {
  const sources = objects.flatMap((object) =>
    isKind(object, 'PersistentVolume') ? [object.spec] : (podTemplateIn(object)?.spec.volumes ?? []),
  ) as Partial<Record<'hostPath' | 'local', { path: string }>>[];
  return sources.flatMap(({ hostPath, local }) => (hostPath ?? local)?.path ?? []);
}
