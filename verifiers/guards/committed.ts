import { isDeepStrictEqual } from 'node:util';
import type { DrillContext, Verifier } from '../../src/api/app.ts';
import { inMain, liveTemplate } from '../../src/api/live.ts';
import { resolvePort } from '../../src/api/ports.ts';
import { templateOf } from '../../src/api/target.ts';
import { groupKindOf, isKind, titleOf } from '../../src/kube/kinds.ts';
import { type Controller, type KubeObject, type PodTemplate, selects } from '../../src/kube/objects.ts';
import { mayBecomeDeployment } from '../../src/kube/workload.ts';
import { guard, harm } from '../combinators.ts';

/**
 * Guards run only when the live objects work. So the commit works too if it still has every object, and if a
 * server-side dry run of the deploy changes nothing that affects traffic.
 */
export function committed(originals: KubeObject[]): Verifier {
  const objection = async (context: DrillContext) => {
    const dryRun = `${context.kubectl} apply --dry-run=server --validate=false --openapi-patch=false --output json`;
    const { packaging } = context.app;
    const deploy = packaging ? `${packaging.render} >.rendered; ${dryRun} -f .rendered` : `${dryRun} -f manifests/`;
    const printed = await inMain(context, deploy).catch((error: Error) => error);
    if (printed instanceof Error) {
      // If the cluster is what failed, this throws, and the result is `unknown`.
      await context.kube.list('Service');
      return harm(
        `The next deploy would fail: ${printed.message
          .split('\n')
          .find((line) => line.trim() && !line.startsWith('Warning:'))
          ?.trim()}`,
      );
    }
    const result = JSON.parse(printed);
    const deployed: KubeObject[] = result.items ?? [result];
    const isDeployed = (title: string) => deployed.some((object) => titleOf(object) === title);
    const isReplaced = ({ kind, metadata }: KubeObject) =>
      mayBecomeDeployment(kind) && isDeployed(`Deployment ${metadata.name}`);
    const dropped = originals.find((original) => !isDeployed(titleOf(original)) && !isReplaced(original));
    if (dropped) return harm(`${titleOf(dropped)} is no longer in the committed manifests.`);

    const template = await liveTemplate(context);
    for (const object of deployed) {
      const live = await context.kube
        .in(object.metadata.namespace ?? context.namespace)
        .get(groupKindOf(object), object.metadata.name);
      if (live && isDeepStrictEqual(effect(object, template), effect(live, template))) continue;
      return `The next deploy would change ${titleOf(object)}. Commit what is running to main, or apply what is committed.`;
    }
    return undefined;
  };
  return guard('committed', 'What is committed keeps it working', objection, { mitigation: true });
}

/** The parts of an object that affect traffic. A port's name and its number count as the same. */
function effect(object: KubeObject, template: PodTemplate | undefined): unknown {
  if (isKind(object, 'Service')) {
    const { selector, ports, ...rest } = object.spec;
    const resolved = ports?.map((port) => ({ ...port, targetPort: resolvePort(port, template) ?? port.targetPort }));
    return { ...rest, ports: resolved, selects: selects(selector, template?.metadata?.labels) || selector };
  }
  if (['Deployment', 'StatefulSet', 'DaemonSet'].some((kind) => isKind(object, kind))) {
    const { metadata, spec } = templateOf(object);
    return { spec, labels: metadata?.labels, runs: (object as Controller).spec.replicas !== 0 };
  }
  const { metadata: _metadata, status: _status, ...content } = object;
  return content;
}
