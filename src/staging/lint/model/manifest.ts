import { distance } from 'fastest-levenshtein';
import { isFields } from '../../../util/fields.ts';
import { unrenderedTemplate } from '../unreadable.ts';
import type { Field } from './field.ts';

/** One Kubernetes object, and where it came from. */
export interface Manifest {
  /** Spelt as Kubernetes spells it. A custom kind with the name of a built-in kind has its API group appended. */
  kind: string;
  name: string;
  /** Undefined if the manifest sets no namespace. */
  namespace?: string;
  /** The API group. It is empty for the core group. */
  group: string;
  file?: string;
  /** Set if the object was rendered from `file`. It turns a line of the rendered text into a line of that file. */
  lineInFile?(line: number): number;
  /** True in an OpenShift Template, whose parameters are filled in when it is processed. */
  hasParameters?: boolean;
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
  if (!isFields(root.value)) return [];
  const anyCase = (field: Field, key: string) => field.at(field.keys.find((each) => each.toLowerCase() === key) ?? key);
  const written = anyCase(root, 'kind').text ?? listKind;
  if (!written) return [];
  if (written.endsWith('List') && root.keys.includes('items')) {
    return root.at('items').items.flatMap((each) => manifestsIn(each, file, written.slice(0, -4)));
  }
  if (written === 'Template' && root.has('objects')) {
    return manifestsIn(root.at('objects'), file).map((manifest) => ({ ...manifest, hasParameters: true }));
  }
  const metadata = anyCase(root, 'metadata');
  const name = metadata.at('name').text ?? metadata.at('generateName').text ?? '';
  const namespace = metadata.at('namespace').text || undefined;
  if (`${name}${namespace}`.includes('{{')) throw unrenderedTemplate(metadata.line);

  const group = /^(.*)\//.exec(root.at('apiVersion').text ?? '')?.[1] ?? '';
  const known = intendedKind(written, group);
  const isLookalike = known && group.includes('.') && !groups[group]?.includes(known) && !group.endsWith('kruise.io');
  return [{ kind: isLookalike ? `${written}.${group}` : (known ?? written), group, name, namespace, file, root }];
}

/** These tools' own files have a `kind` too, but they are not sent to a cluster. */
export const isForATool = ({ root, group }: Manifest): boolean =>
  /(^|\.)config\.k(8s|ubernetes)\.io$|^(skaffold|backstage\.io|kind\.x-k8s\.io)$/.test(group) ||
  !root.keys.some((key) => /^(apiVersion|metadata)$/i.test(key));

/** `kind` is such as "Service", or "Gateway.networking.istio.io" where two groups have the same kind. */
export const isOfKind = (manifest: Manifest, kind: string): boolean =>
  manifest.kind === kind || `${manifest.kind}.${manifest.group}` === kind;

export const titleOf = ({ kind, name }: Manifest): string => (name ? `${kind} ${name}` : `the ${kind} without a name`);
