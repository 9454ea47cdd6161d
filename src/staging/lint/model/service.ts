import type { Field } from './field.ts';
import type { Manifest } from './manifest.ts';
import { protocolOf } from './workload.ts';

export interface ServicePort {
  name?: string;
  port: number;
  target: number | string;
  /** True if targetPort is not set, so that `target` defaults to `port`. */
  defaulted: boolean;
  protocol: string;
  /** The targetPort field. If it is missing, it has the line of the port's entry. */
  field: Field;
}

export function servicePortsOf({ root }: Manifest): ServicePort[] {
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

export const isHeadlessManifest = ({ root }: Manifest): boolean => root.at('spec', 'clusterIP').text === 'None';
export const isExternalManifest = ({ root }: Manifest): boolean => root.at('spec', 'type').text === 'ExternalName';

export interface Backend {
  service: string;
  namespace?: string;
  port?: number | string;
  /** Such as "shop.example.com/pay". */
  route: string;
  field: Field;
  /** The rule of a Gateway API route. */
  rule?: Field;
}

export const routeKinds = ['Ingress', 'HTTPRoute', 'GRPCRoute', 'TCPRoute', 'TLSRoute'];

/** The backends of an Ingress (v1 or v1beta1) or of a Gateway API route. */
export function backendsOf({ kind, root, namespace }: Manifest): Backend[] {
  const rules = root.at('spec', 'rules').items;
  if (kind !== 'Ingress') {
    return rules.flatMap((rule) =>
      rule
        .all('backendRefs.*')
        .filter((ref) => (ref.at('kind').text ?? 'Service') === 'Service')
        .map((ref) => ({
          service: ref.at('name').text ?? '',
          namespace: ref.at('namespace').text ?? namespace,
          port: ref.at('port').port,
          route: 'a rule',
          field: ref.at('port'),
          rule,
        })),
    );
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

export const matchesBackend = (servicePort: ServicePort, { port }: Backend): boolean =>
  servicePort.port === port || servicePort.name === port;
