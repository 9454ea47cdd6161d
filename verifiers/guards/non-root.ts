import type { Verifier } from '../../src/api/app.ts';
import { runningContainers } from '../../src/api/ports.ts';
import { templateOf } from '../../src/api/target.ts';
import type { KubeObject, PodTemplate } from '../../src/kube/objects.ts';
import { guard } from '../combinators.ts';

/** No workload has a privilege that it was not deployed with. */
export function nonRoot(workloads: KubeObject[]): Verifier {
  return guard('non-root', 'Apps stay non-root', async (context) => {
    for (const workload of workloads) {
      const { name } = workload.metadata;
      const before = privilegesOf(templateOf(workload));
      const live = await context.kube.get(workload.kind, name);
      const gained = live && privilegesOf(templateOf(live)).find((privilege) => !before.includes(privilege));
      if (gained) return `${name} now ${gained}.`;
    }
    return undefined;
  });
}

/** Only containers that keep running count. An init container may be root. */
function privilegesOf(template: PodTemplate): string[] {
  const { spec } = template;
  const contexts = runningContainers(template).map((container) => ({
    ...spec.securityContext,
    ...container.securityContext,
  }));
  return [
    contexts.some(({ runAsUser, runAsNonRoot }) => runAsUser === 0 || (runAsUser === undefined && !runAsNonRoot)) &&
      'runs as root',
    contexts.some(({ privileged }) => privileged) && 'runs privileged',
    spec.hostNetwork === true && "shares the node's network, which gives up its isolation",
  ].filter((privilege) => privilege !== false);
}
