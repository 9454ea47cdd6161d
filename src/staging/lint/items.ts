import { distance } from 'fastest-levenshtein';
import { type Field, isMapping } from './field.ts';
import { unrendered } from './parse.ts';

/** One Kubernetes object, and where it came from. */
export interface Item {
  /** In Kubernetes's own spelling. A custom kind that shares a built-in one's name has its group added. */
  kind: string;
  name: string;
  /** Undefined where the manifest leaves it to the deploy. */
  namespace?: string;
  file?: string;
  root: Field;
}

const groups: Record<string, string[]> = {
  '': ['Pod', 'Service', 'ReplicationController', 'PersistentVolume', 'PersistentVolumeClaim'],
  apps: ['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet'],
  batch: ['Job', 'CronJob'],
  'networking.k8s.io': ['Ingress', 'NetworkPolicy'],
};
const builtIn = new Map(
  Object.values(groups)
    .flat()
    .map((kind) => [kind.toLowerCase(), kind]),
);

/** A built-in kind that is mistyped is still read as that kind, and the spelling rule reports it. */
function kindMeant(written: string, group: string): string | undefined {
  const bare = written
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z\d]/g, '');
  const ofGroup = Object.hasOwn(groups, group) ? groups[group] : [];
  return builtIn.get(bare) ?? ofGroup?.find((kind) => kind.length > 3 && distance(bare, kind.toLowerCase()) === 1);
}

/** The objects in one document, which may be a list of them or something else altogether. */
export function itemsIn(root: Field, file?: string, listed?: string): Item[] {
  if (Array.isArray(root.value)) return root.items.flatMap((each) => itemsIn(each, file));
  if (!isMapping(root.value)) return [];
  const anyCase = (field: Field, key: string) => field.at(field.keys.find((each) => each.toLowerCase() === key) ?? key);
  const written = anyCase(root, 'kind').text ?? listed;
  if (!written) return [];
  if (written.endsWith('List') && root.keys.includes('items')) {
    return root.at('items').items.flatMap((each) => itemsIn(each, file, written.slice(0, -4)));
  }
  const metadata = anyCase(root, 'metadata');
  const name = metadata.at('name').text ?? metadata.at('generateName').text ?? '';
  const namespace = metadata.at('namespace').text || undefined;
  if (`${name}${namespace}`.includes('{{')) throw unrendered(metadata.line);

  const group = /^(.*)\//.exec(root.at('apiVersion').text ?? '')?.[1] ?? '';
  const known = kindMeant(written, group);
  const isLookalike = known && group.includes('.') && !groups[group]?.includes(known) && !group.endsWith('kruise.io');
  return [{ kind: isLookalike ? `${written}.${group}` : (known ?? written), name, namespace, file, root }];
}

export const titleOf = ({ kind, name }: Item): string => `${kind} ${name}`;
