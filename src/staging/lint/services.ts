import type { Field } from './field.ts';
import type { Item } from './items.ts';
import { protocolOf } from './pods.ts';

export interface Mapping {
  name?: string;
  port: number;
  target: number | string;
  /** Whether `target` is only the default, which is `port`. */
  defaulted: boolean;
  protocol: string;
  /** The targetPort, or the entry that lacks one. */
  field: Field;
}

export function mappingsOf({ root }: Item): Mapping[] {
  return root.at('spec', 'ports').items.flatMap((entry) => {
    const [port, field] = [entry.at('port').port, entry.at('targetPort')];
    if (typeof port !== 'number') return [];
    return [
      {
        name: entry.at('name').text,
        port,
        target: field.port ?? port,
        defaulted: !field.port,
        protocol: protocolOf(entry),
        field,
      },
    ];
  });
}

export const isExternal = ({ root }: Item): boolean => root.at('spec', 'type').text === 'ExternalName';

export interface Backend {
  service: string;
  namespace?: string;
  port?: number | string;
  /** Such as "shop.example.com/pay". */
  route: string;
  field: Field;
}

export const routeKinds = ['Ingress', 'HTTPRoute', 'GRPCRoute'];

/** Where an Ingress, in today's or the earlier layout, or a Gateway API route sends its traffic. */
export function backendsOf({ kind, root, namespace }: Item): Backend[] {
  const rules = root.at('spec', 'rules').items;
  if (kind !== 'Ingress') {
    const refs = rules
      .flatMap((rule) => rule.at('backendRefs').items)
      .filter((ref) => (ref.at('kind').text ?? 'Service') === 'Service');
    return refs.map((ref) => ({
      service: ref.at('name').text ?? '',
      namespace: ref.at('namespace').text ?? namespace,
      port: ref.at('port').port,
      route: 'a rule',
      field: ref.at('port'),
    }));
  }
  const paths = rules.flatMap((rule) =>
    rule
      .at('http', 'paths')
      .items.map(
        (path) => [`${rule.at('host').text ?? ''}${path.at('path').text ?? '/'}`, path.at('backend')] as const,
      ),
  );
  const defaults = ['defaultBackend', 'backend'].map((key) => ['/', root.at('spec', key)] as const);
  return [...paths, ...defaults].flatMap(([route, backend]) => {
    const service = backend.at('service', 'name').text ?? backend.at('serviceName').text;
    const fields = [
      backend.at('service', 'port', 'number'),
      backend.at('service', 'port', 'name'),
      backend.at('servicePort'),
    ];
    const field = fields.find(({ port }) => port !== undefined) ?? backend;
    // The AWS load balancer controller reads this name as "see the annotations".
    return service && field.port !== 'use-annotation' ? [{ service, namespace, port: field.port, route, field }] : [];
  });
}

export const offers = (mapping: Mapping, { port }: Backend): boolean => mapping.port === port || mapping.name === port;
