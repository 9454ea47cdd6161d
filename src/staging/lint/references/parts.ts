// What a reference can ask of the object that it names.
import type { Field } from '../model/field.ts';
import type { Graph } from '../model/graph.ts';
import { Index, memoize } from '../model/lookup.ts';
import type { Manifest } from '../model/manifest.ts';
import { isExternalManifest, isHeadlessManifest, servicePortsOf } from '../model/service.ts';
import { resolvePort, templateIn } from '../model/workload.ts';
import { istioHost } from './addresses.ts';
import type { PartName } from './reference.ts';

type Value = string | number;

interface PartType {
  noun: string;
  /** The values that the object has. Undefined if they cannot be known from its manifest. */
  of(target: Manifest, graph: Graph): Value[] | undefined;
  /** The fix, if the value shows what was meant. */
  advice?(value: Value, target: Manifest, graph: Graph): string | undefined;
}

const texts = (fields: Field[]): string[] => fields.flatMap(({ text }) => text ?? []);
const ports = (fields: Field[]): Value[] => fields.flatMap(({ port }) => port ?? []);
const ifAny = <T>(values: T[]): T[] | undefined => (values.length > 0 ? values : undefined);

/** The port of a Service that sends to this port of its pods. */
const portBefore = (value: Value, service: Manifest, graph: Graph) =>
  servicePortsOf(service).find(
    ({ target, protocol }) =>
      target === value ||
      graph.selectedByService(service).some((each) => resolvePort(each, target, protocol) === value),
  );

const port: PartType = {
  noun: 'port',
  of: (target) =>
    target.kind !== 'Service' || isExternalManifest(target)
      ? undefined
      : ifAny(ports(target.root.all('spec.ports.*.port|name'))),
  advice(value, service, graph) {
    const intended = portBefore(value, service, graph);
    return intended && `That is the pod's port. Use the Service's port, ${intended.port}.`;
  },
};

const rulesByService = memoize((graph: Graph) => {
  const index = new Index<Manifest>();
  for (const rule of graph.ofKind('DestinationRule')) index.add(istioHost(rule.root.at('spec'))[0]?.name ?? '', rule);
  return index;
});
const subsetsOf = ({ root }: Manifest): string[] => texts(root.all('spec.subsets.*.name'));

export const partTypes: Record<PartName, PartType> = {
  key: {
    noun: 'key',
    // An object with no data, and a ServiceAccount's token, are filled in on the cluster.
    of: ({ root }) =>
      root.at('type').text === 'kubernetes.io/service-account-token'
        ? undefined
        : ifAny(root.all('data|stringData|binaryData').flatMap(({ keys }) => keys)),
  },
  port,
  // The name of a headless Service gives the pods' own addresses, where any port can be reached.
  addressPort: { ...port, of: (target, graph) => (isHeadlessManifest(target) ? undefined : port.of(target, graph)) },
  routePort: {
    noun: 'port name or pod port',
    of(service, graph) {
      const [all, selected] = [servicePortsOf(service), graph.selectedByService(service)];
      const numbers = all.flatMap(({ target, protocol }) =>
        typeof target === 'number' ? target : selected.flatMap((each) => resolvePort(each, target, protocol) || []),
      );
      const values = [...texts(service.root.all('spec.ports.*.name')), ...numbers];
      return numbers.length < all.length ? undefined : ifAny(values);
    },
    advice(value, service) {
      const meant = servicePortsOf(service).find(({ port, target }) => port === value || target === value);
      return (
        meant &&
        `A Route takes the name of the Service's port, or the pod's number.${meant.name ? ` Use ${meant.name}.` : ''}`
      );
    },
  },
  volume: {
    noun: 'volume',
    // A custom resource's operator may add volumes, and a patch has only a part of the template.
    of(workload) {
      const template = templateIn(workload);
      if (workload.group.includes('.') || !template?.all('spec.containers.*.image').length) return undefined;
      return texts([
        ...template.all('spec.volumes.*.name'),
        ...workload.root.all('spec.volumeClaimTemplates.*.metadata.name'),
      ]);
    },
  },
  listener: { noun: 'listener', of: ({ root }) => ifAny(texts(root.all('spec.listeners|ports.*.name'))) },
  listenerPort: { noun: 'port', of: ({ root }) => ifAny(ports(root.all('spec.listeners|ports.*.port'))) },
  route: { noun: 'route', of: ({ root }) => texts(root.all('spec.http.*.name')) },
  ownSubset: { noun: 'subset', of: subsetsOf },
  subset: {
    noun: 'DestinationRule subset',
    of: ({ name }, graph) => ifAny(rulesByService(graph).get(name))?.flatMap(subsetsOf),
  },
};
