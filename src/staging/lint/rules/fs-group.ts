import type { Field } from '../field.ts';
import type { Rule } from '../finding.ts';
import type { Graph } from '../graph.ts';
import type { Item } from '../items.ts';
import { Index } from '../lookup.ts';

export const fsGroups: Rule = (graph, say) => {
  const isOnHost = hostVolumes(graph);
  for (const { item, template, containers } of graph.pods) {
    const spec = template.at('spec');
    const group = spec.at('securityContext', 'fsGroup');
    if (group.value === undefined) continue;
    const isRoot = (container: Field) => {
      const params = (key: string) =>
        container.at('securityContext', key).value ?? spec.at('securityContext', key).value;
      return (params('runAsUser') ?? (params('runAsNonRoot') ? 1 : 0)) === 0;
    };
    for (const volume of spec.at('volumes').items.filter((each) => isOnHost(item, each))) {
      const name = volume.at('name').text;
      const writes = (container: Field) =>
        container
          .at('volumeMounts')
          .items.some((mount) => mount.at('name').text === name && !mount.at('readOnly').value);
      const prepared = spec.at('initContainers').items.some((each) => writes(each) && isRoot(each));
      if (prepared || !containers.some(({ field }) => writes(field) && !isRoot(field))) continue;
      const message = `Volume ${name} is a hostPath, whose owner fsGroup does not change, so the app may be unable to write to it. Give it to the app's user in an init container.`;
      say('fsgroup-hostpath', 'warning', item, group, message);
    }
  }
};

/** Returns whether a pod's volume is a hostPath, directly or through a claim. */
function hostVolumes(graph: Graph): (owner: Item, volume: Field) => boolean {
  const index = new Index<Item>();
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
