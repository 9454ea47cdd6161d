import type { Rule } from '../finding.ts';
import type { Field } from '../model/field.ts';
import type { Graph } from '../model/graph.ts';
import { Index } from '../model/lookup.ts';
import type { Manifest } from '../model/manifest.ts';

export const fsGroups: Rule = (graph, report) => {
  const isOnHost = hostVolumes(graph);
  for (const { manifest, template, containers } of graph.workloads) {
    const spec = template.at('spec');
    const group = spec.at('securityContext', 'fsGroup');
    if (group.value === undefined) continue;
    const isRoot = (container: Field) => {
      const setting = (key: string) =>
        container.at('securityContext', key).value ?? spec.at('securityContext', key).value;
      return (setting('runAsUser') ?? (setting('runAsNonRoot') ? 1 : 0)) === 0;
    };
    for (const volume of spec.at('volumes').items.filter((each) => isOnHost(manifest, each))) {
      const name = volume.at('name').text;
      const writes = (container: Field) =>
        container
          .at('volumeMounts')
          .items.some((mount) => mount.at('name').text === name && !mount.at('readOnly').value);
      const prepared = spec.at('initContainers').items.some((each) => writes(each) && isRoot(each));
      if (prepared || !containers.some(({ field }) => writes(field) && !isRoot(field))) continue;
      const message = `Volume ${name} is a hostPath. fsGroup does not change the owner of a hostPath, so the app may be unable to write to it. Run chown on it in an init container.`;
      report('fsgroup-hostpath', 'warning', manifest, group, message);
    }
  }
};

/** Returns a function that tests whether a pod's volume is a hostPath, directly or through a PersistentVolumeClaim. */
function hostVolumes(graph: Graph): (owner: Manifest, volume: Field) => boolean {
  const index = new Index<Manifest>();
  for (const volume of graph.ofKind('PersistentVolume')) {
    const spec = volume.root.at('spec');
    if (!spec.at('hostPath').value) continue;
    for (const key of [
      `volume ${volume.name}`,
      `claim ${spec.at('claimRef', 'name').text}`,
      `class ${spec.at('storageClassName').text || '-'}`,
    ])
      index.add(key, volume);
  }
  return ({ namespace }, volume) => {
    const claim = volume.at('persistentVolumeClaim', 'claimName').text;
    if (!claim) return volume.at('hostPath').value !== undefined;
    const keys = graph.named('PersistentVolumeClaim', namespace, claim).map(({ root }) => {
      const bound = root.at('spec', 'volumeName').text;
      return bound ? `volume ${bound}` : `class ${root.at('spec', 'storageClassName').text}`;
    });
    return [`claim ${claim}`, ...keys].some((key) => index.get(key).length > 0);
  };
}
