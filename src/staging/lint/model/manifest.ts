import { distance } from 'fastest-levenshtein';
import { unrenderedTemplate } from '../unreadable.ts';
import { type Field, isMapping } from './field.ts';

/** One Kubernetes object, and where it came from. */
export interface Manifest {
  /** Spelt as Kubernetes spells it. A custom kind with the name of a built-in kind has its API group appended. */
  kind: string;
  name: string;
  /** Undefined if the manifest sets no namespace. */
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

/** A misspelt built-in kind is still read as that kind. The `fields` rule reports the typo. */
function intendedKind(written: string, group: string): string | undefined {
  const bare = written
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z\d]/g, '');
  const ofGroup = Object.hasOwn(groups, group) ? groups[group] : [];
  return builtIn.get(bare) ?? ofGroup?.find((kind) => kind.length > 3 && distance(bare, kind.toLowerCase()) === 1);
}

/** The objects in one document. The document may be an object, a list of objects, or unrelated YAML. */
export function manifestsIn(root: Field, file?: string, listKind?: string): Manifest[] {
  if (Array.isArray(root.value)) return root.items.flatMap((each) => manifestsIn(each, file));
  if (!isMapping(root.value)) return [];
  const anyCase = (field: Field, key: string) => field.at(field.keys.find((each) => each.toLowerCase() === key) ?? key);
  const written = anyCase(root, 'kind').text ?? listKind;
  if (!written) return [];
  if (written.endsWith('List') && root.keys.includes('items')) {
    return root.at('items').items.flatMap((each) => manifestsIn(each, file, written.slice(0, -4)));
  }
  const metadata = anyCase(root, 'metadata');
  const name = metadata.at('name').text ?? metadata.at('generateName').text ?? '';
  const namespace = metadata.at('namespace').text || undefined;
  if (`${name}${namespace}`.includes('{{')) throw unrenderedTemplate(metadata.line);

  const group = /^(.*)\//.exec(root.at('apiVersion').text ?? '')?.[1] ?? '';
  const known = intendedKind(written, group);
  const isLookalike = known && group.includes('.') && !groups[group]?.includes(known) && !group.endsWith('kruise.io');
  return [{ kind: isLookalike ? `${written}.${group}` : (known ?? written), name, namespace, file, root }];
}

export const titleOf = ({ kind, name }: Manifest): string => `${kind} ${name}`;
