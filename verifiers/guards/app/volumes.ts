import type { Container, Volume } from '../../../src/kube/objects.ts';
import type { Objection } from '../difference.ts';
import { objectToContainer, type Placed, type Versions } from './versions.ts';

export interface Mount {
  name: string;
  path: string;
  /** Such as `secret` or `emptyDir`. A projected volume has several. */
  types: string[];
}

function typesOf(volume: Volume | undefined): string[] {
  // Only a StatefulSet's claim templates have no volume in the pod template.
  if (!volume) return ['persistentVolumeClaim'];
  const sources = volume.projected ? (volume.projected.sources ?? []) : [volume];
  const types = sources.flatMap(Object.keys).filter((key) => key !== 'name');
  return types.length > 0 ? types : ['emptyDir'];
}

export const mountsOf = ({ container, template }: Placed): Mount[] =>
  (container.volumeMounts ?? []).map(({ name, mountPath }) => ({
    name,
    path: mountPath,
    types: typesOf(template.spec.volumes?.find((volume) => volume.name === name)),
  }));

/** The volume types that are at least as good as the key. */
const upgrades: Record<string, string[]> = { configMap: ['secret'], hostPath: ['persistentVolumeClaim'] };

const serves = (mount: Mount, original: Mount): boolean =>
  original.types.some(
    (type) => type === 'emptyDir' || mount.types.some((each) => each === type || upgrades[type]?.includes(each)),
  );

const isSame = (a: Mount, b: Mount): boolean => a.name === b.name || a.path === b.path;

/** The mounts that the container has both with and without the faults. */
export const originalMounts = ({ healthy, deployed }: Pick<Versions, 'healthy' | 'deployed'>): Mount[] =>
  mountsOf(healthy).filter((mount) => mountsOf(deployed).some((other) => isSame(mount, other) && serves(other, mount)));

/** The container still mounts a volume of the same type, under its old name or at its old path. */
export function volumeDifferences(versions: Versions): Objection[] {
  const { live } = versions;
  if (!live) return [];
  const mounts = originalMounts(versions).flatMap((original) => {
    const now = mountsOf(live).filter((mount) => isSame(mount, original));
    const object = (what: string) => objectToContainer(versions, ['volumeMounts', original.name], what, now[0]?.types);
    if (now.length === 0) return object(`no longer mounts the volume ${original.name}`);
    return now.some((mount) => serves(mount, original))
      ? []
      : object(
          `now has a volume of type ${now[0]?.types[0]} in place of its ${original.types[0]} volume ${original.name}`,
        );
  });
  return [...mounts, ...lostConfigMap(versions, live.container)];
}

const configMapsOf = ({ envFrom = [], env = [] }: Container): string[] =>
  [
    ...envFrom.map(({ configMapRef }) => configMapRef),
    ...env.map(({ valueFrom }) => valueFrom?.configMapKeyRef),
  ].flatMap((ref) => ref?.name ?? []);

/** A container that got all the variables of a ConfigMap still reads some ConfigMap. A fix may give it another one. */
function lostConfigMap(versions: Versions, live: Container): Objection[] {
  const [before, broken] = [versions.healthy, versions.deployed].map(
    ({ container }) => container.envFrom?.find(({ configMapRef }) => configMapRef)?.configMapRef?.name,
  );
  return before && broken && configMapsOf(live).length === 0
    ? [objectToContainer(versions, ['envFrom'], `no longer gets the variables of ConfigMap ${broken}`)]
    : [];
}
