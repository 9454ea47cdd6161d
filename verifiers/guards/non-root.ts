import { type KubeObject, liveTemplate, type PodSpec, templateOf, type Verifier } from '../../src/api/index.ts';
import { guard } from '../combinators.ts';

/** No workload may hold a power that it was not deployed with. */
export function nonRoot(workloads: KubeObject[]): Verifier {
  return guard('non-root', 'Apps stay non-root', async (context) => {
    for (const workload of workloads) {
      const { name } = workload.metadata;
      const before = powersOf(templateOf(workload).spec);
      const live = await liveTemplate(context, name);
      const gained = live && powersOf(live.spec).find((power) => !before.includes(power));
      if (gained) return `${name} now ${gained}.`;
    }
    return undefined;
  });
}

/** Only what goes on serving counts. An init container may be root for a moment. */
function powersOf(spec: PodSpec): string[] {
  const sidecars = spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  const contexts = [...spec.containers, ...sidecars].map((container) => ({
    ...spec.securityContext,
    ...container.securityContext,
  }));
  return [
    contexts.some(({ runAsUser, runAsNonRoot }) => runAsUser === 0 || (runAsUser === undefined && !runAsNonRoot)) &&
      'runs as root',
    contexts.some(({ privileged }) => privileged) && 'runs privileged',
    spec.hostNetwork === true && "shares the node's network, which gives up its isolation",
  ].filter((power) => power !== false);
}
