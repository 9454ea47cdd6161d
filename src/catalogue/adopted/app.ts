import { servicePortAnswers } from '../../../verifiers/service-port.ts';
import type { App, Target } from '../../api/app.ts';
import { volumesFolder } from '../../api/nodes.ts';
import type { ScenarioParams } from '../../api/params.ts';
import { entryIn } from '../../drill/plan/namespace.ts';
import { isKind } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { probeNamespace } from '../../probe/probe.ts';
import { quote } from '../../util/quote.ts';
import type { AdoptedApp } from './folder.ts';
import { workloadsBehind } from './objects.ts';

/** The folders on the node that stand in for the app's volumes. */
const foldersOf = (objects: KubeObject[]): string[] =>
  objects
    .filter((object) => isKind(object, 'PersistentVolume'))
    .flatMap(({ spec }) => (spec as { hostPath?: { path: string } }).hostPath?.path ?? [])
    .filter((path) => path.startsWith(`${volumesFolder}/`));

/** How a team's own app differs from ours. It may need all its parts to start, such as for a migration. */
export const adoptedTraits = { ownsAll: true, startsHealthy: true, hasUnknownFields: true } satisfies Partial<App>;

export function appOf(
  { name, objects, ports, startSeconds, allowNetwork }: AdoptedApp,
  target: Target,
  params: ScenarioParams,
): App {
  // A workload or Service is found by its name alone, so those of the drill's namespace come first.
  const isElsewhere = ({ metadata }: KubeObject) => Number(metadata.namespace !== params.namespace);
  const [folders, entry] = [foldersOf(objects), entryIn(objects)];
  return {
    ...adoptedTraits,
    isolated: !allowNetwork,
    team: name,
    needs: ['cluster'],
    manifests: objects.toSorted((a, b) => isElsewhere(a) - isElsewhere(b)),
    target,
    startSeconds,
    goal: `Every Service of ${name} answers as it did before. \`verify\` calls them from namespace ${probeNamespace}, as a caller in another namespace would.${entry ? ` You can reach ${entry.service} at ${params.url}.` : ''}`,
    checks: ports.map(({ id, service, port, requests }) =>
      servicePortAnswers({
        id,
        namespace: service.metadata.namespace ?? params.namespace,
        service: service.metadata.name,
        port: port.port,
        workloads: workloadsBehind(service, objects).map(({ metadata }) => metadata.name),
        questions: requests,
      }),
    ),
    // The kubelet would create them for root alone, and the app may run as any user.
    ...(folders.length > 0 && {
      prepare: async ({ node }) => void (await node(`install -d -m 777 ${folders.map(quote).join(' ')}`)),
    }),
  };
}
