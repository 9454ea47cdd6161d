import { isSubset, type KubeObject, type Verifier } from '../../src/api/index.ts';
import { guard } from '../combinators.ts';

export function othersKept(objects: KubeObject[]): Verifier {
  return guard('kept', "Other teams' changes and safeguards are kept", async ({ kube, namespace }) => {
    for (const { apiVersion: _version, kind, metadata, ...content } of objects) {
      const live = await kube.in(metadata.namespace ?? namespace).get(kind, metadata.name);
      const whose = `${kind} ${metadata.name} belongs to the ${metadata.labels?.team} team`;
      if (!live || live.metadata.deletionTimestamp) return `${whose}, and it is gone.`;
      if (!isSubset(live, content)) return `${whose}, and it was changed.`;
    }
    return undefined;
  });
}
