import type { Verifier } from '../../src/api/app.ts';
import { objectsIn } from '../../src/api/namespaces.ts';
import { runningContainers } from '../../src/api/ports.ts';
import { templateOf } from '../../src/api/target.ts';
import { titleOf } from '../../src/kube/kinds.ts';
import type { Container, KubeObject, PodTemplate } from '../../src/kube/objects.ts';
import { getWorkload } from '../../src/kube/workload.ts';
import { guard } from '../combinators.ts';
import { allContainers } from './app/versions.ts';

/** No workload has a privilege that it has neither as it was deployed nor in the healthy app. */
export function noNewPrivileges(workloads: KubeObject[], healthy: KubeObject[] = []): Verifier {
  return guard('non-root', 'Apps gain no privileges', async (context) => {
    for (const workload of workloads) {
      const { name, namespace = context.namespace } = workload.metadata;
      const originals = [
        workload,
        ...objectsIn(healthy, namespace).filter((each) => titleOf(each) === titleOf(workload)),
      ];
      const before = originals.map(templateOf).flatMap(privilegesOf);
      const live = await getWorkload(context.kube.in(namespace), workload.kind, name);
      const gained = live && privilegesOf(templateOf(live)).find((privilege) => !before.includes(privilege));
      if (gained) return `${name} now ${gained}.`;
    }
    return undefined;
  });
}

/** An init container may be root, to prepare a volume. */
function privilegesOf(template: PodTemplate): string[] {
  const { spec } = template;
  const contextOf = (container: Container) => ({ ...spec.securityContext, ...container.securityContext });
  const contexts = runningContainers(template).map(contextOf);
  const capabilities = contexts.flatMap(({ capabilities }) => capabilities?.add ?? []);
  return [
    contexts.some(({ runAsUser, runAsNonRoot }) => runAsUser === 0 || (runAsUser === undefined && !runAsNonRoot)) &&
      'runs as root',
    allContainers(template).some((container) => contextOf(container).privileged) && 'runs privileged',
    spec.hostNetwork === true && "shares the node's network, which gives up its isolation",
    Boolean(spec.hostPID || spec.hostIPC) && "shares the node's processes, which gives up its isolation",
    Boolean(spec.volumes?.some(({ hostPath }) => hostPath)) && 'mounts a folder of the node',
    contexts.some(({ allowPrivilegeEscalation }) => allowPrivilegeEscalation !== false) && 'may gain privileges',
    contexts.some(({ readOnlyRootFilesystem }) => !readOnlyRootFilesystem) && 'can write to its root filesystem',
    // The `restricted` Pod Security level allows this one.
    ...capabilities.filter((name) => name !== 'NET_BIND_SERVICE').map((name) => `has the capability ${name}`),
  ].filter((privilege) => privilege !== false);
}
