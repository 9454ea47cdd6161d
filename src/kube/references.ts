import type { Kube, PodTemplate } from './objects.ts';

/** A place where a pod names a ConfigMap or a Secret. */
export interface ConfigReference {
  /** The kind of the object that is named. */
  kind: 'ConfigMap' | 'Secret';
  /** The object's name. */
  name: string;
  /** The keys that it must have. The list is empty if the pod takes whatever keys there are. */
  keys: string[];
  /** Whether the pod starts without it. */
  optional: boolean;
  /** Where the name is written, starting at the pod's spec. */
  path: (string | number)[];
}

interface Source {
  name?: string;
  secretName?: string;
  key?: string;
  items?: { key: string }[];
  optional?: boolean;
}

const kinds: Record<string, ConfigReference['kind'] | undefined> = {
  configMap: 'ConfigMap',
  configMapRef: 'ConfigMap',
  configMapKeyRef: 'ConfigMap',
  secret: 'Secret',
  secretRef: 'Secret',
  secretKeyRef: 'Secret',
};

/** Every ConfigMap and Secret that a pod's variables and volumes come from. */
export function referencesOf({ spec: { containers, initContainers, volumes } }: PodTemplate): ConfigReference[] {
  const visit = (value: unknown, path: ConfigReference['path']): ConfigReference[] => {
    if (typeof value !== 'object' || value === null) return [];
    const kind = kinds[String(path.at(-1))];
    if (!kind)
      return Object.entries(value).flatMap(([key, each]) => visit(each, [...path, Array.isArray(value) ? +key : key]));
    const { secretName, name = secretName, key, items = [], optional = false } = value as Source;
    const keys = key === undefined ? items.map((item) => item.key) : [key];
    return name ? [{ kind, name, keys, optional, path: [...path, secretName ? 'secretName' : 'name'] }] : [];
  };
  return visit({ containers, initContainers, volumes }, []);
}

/** Whether the object that a pod refers to is missing, or lacks one of the keys. */
export async function isUnmet(kube: Kube, { kind, name, keys }: ConfigReference): Promise<boolean> {
  const live = await kube.get(kind, name);
  return !live || keys.some((key) => !Object.hasOwn({ ...live.data, ...(live.binaryData as object) }, key));
}
