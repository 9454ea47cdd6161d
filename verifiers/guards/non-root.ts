import { liveTemplate, type Verifier } from '../../src/kit/index.ts';
import { guard } from '../combinators.ts';

/** Only what goes on serving is held to this. An init container may be root for a moment. */
export function nonRoot(workloads: string[]): Verifier {
  return guard('non-root', 'Apps stay non-root', async (scene) => {
    for (const name of workloads) {
      const spec = (await liveTemplate(scene, name))?.spec;
      if (!spec) continue;
      const sidecars = spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
      for (const { securityContext: own } of [...spec.containers, ...sidecars]) {
        const { runAsUser, runAsNonRoot } = { ...spec.securityContext, ...own };
        if (runAsUser === 0 || (runAsUser === undefined && !runAsNonRoot)) return `${name} now runs as root.`;
        if (own?.privileged) return `${name} now runs privileged.`;
      }
      if (spec.hostNetwork) return `${name} now shares the node's network, which gives up its isolation.`;
    }
    return undefined;
  });
}
