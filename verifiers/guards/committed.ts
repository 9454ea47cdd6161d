import { isDeepStrictEqual } from 'node:util';
import {
  type Controller,
  type KubeObject,
  liveTemplate,
  type PodTemplate,
  quote,
  resolvePort,
  type Service,
  selects,
  templateOf,
  type Verifier,
} from '../../src/api/index.ts';
import { guard } from '../combinators.ts';

/**
 * What is running works, or no guard would be asked. So the commit keeps it working if a server-side dry run of the
 * deploy changes nothing that matters, and if it would still make every object from scratch.
 */
export function committed(originals: KubeObject[]): Verifier {
  return guard('committed', 'What is committed keeps it working', async (context) => {
    const deploy = `
      cd ${quote(context.workspace)}
      checkout=$(mktemp -d); trap 'rm -rf "$checkout"' EXIT
      git archive HEAD manifests | tar -xf - -C "$checkout"
      cd "$checkout"; ${context.kubectl} apply --dry-run=server --validate=false --output json -f manifests/`;
    const printed = await context.sh(deploy).catch((error: Error) => error);
    if (printed instanceof Error) {
      // This throws if it was the cluster that failed, which is no fault of the commit.
      await context.kube.list('Service');
      return `The next deploy would fail: ${printed.message.trim().split('\n')[0]}`;
    }
    const result = JSON.parse(printed);
    const deployed: KubeObject[] = result.items ?? [result];
    const named = ({ kind, metadata }: KubeObject) => `${kind} ${metadata.name}`;
    const dropped = originals.find((original) => !deployed.some((object) => named(object) === named(original)));
    if (dropped) return `${named(dropped)} is no longer in the committed manifests.`;

    const template = await liveTemplate(context);
    for (const object of deployed) {
      const live = await context.kube.get(object.kind, object.metadata.name);
      if (live && isDeepStrictEqual(effect(object, template), effect(live, template))) continue;
      return `The next deploy would change ${named(object)}. Commit what is running, or apply what is committed.`;
    }
    return undefined;
  });
}

/** An object as far as traffic can tell: a port's name and its number are the same thing. */
function effect(object: KubeObject, template: PodTemplate | undefined): unknown {
  if (object.kind === 'Service') {
    const { selector, ports, ...rest } = (object as Service).spec;
    const resolved = ports?.map((port) => ({ ...port, targetPort: resolvePort(port, template) }));
    return { ...rest, ports: resolved, selects: selects(selector, template?.metadata?.labels) || selector };
  }
  if (object.kind === 'Deployment') {
    const { metadata, spec } = templateOf(object);
    return { spec, labels: metadata?.labels, runs: (object as Controller).spec.replicas !== 0 };
  }
  const { metadata: _metadata, status: _status, ...content } = object;
  return content;
}
