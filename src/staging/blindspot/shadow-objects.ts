// The objects of a shadow that has pods of its own. No client knows its name, and no real Service selects its pods.
import type { Ingress, KubeObject, Labels, Service } from '../../kube/objects.ts';
import { agentContainer } from '../../probe/agent.ts';
import { shadowLabel, templateOf } from '../../probe/job.ts';
import type { Placement } from '../../probe/placement.ts';
import { groupBy } from '../../util/group.ts';
import type { RelayInput } from '../../workload/agent/messages.ts';
import type { ShadowShape } from './faults.ts';

export interface ShadowInput {
  original: Service;
  /** The Ingress whose class the shadow's gets. */
  ingress?: Ingress;
  /** It has the shadow's name, its labels and its owner. */
  metadata: KubeObject['metadata'];
  runId: string;
  image: string;
  placement: Placement;
  /** A client's labels, with which a NetworkPolicy lets the pods call the real Service. */
  clientLabels?: Labels;
  closed: number;
}

const [healthPort, firstPort] = [7999, 8000];

/** No resolver knows a name under .invalid, so only a request that sets this Host header matches the Ingress. */
export const shadowHost = (name: string): string => `${name}.faultdrill.invalid`;

const tcpPortsOf = ({ spec }: Service) => (spec.ports ?? []).filter(({ protocol }) => protocol === 'TCP');

export const podPortFor = (original: Service, number: number): number =>
  firstPort + tcpPortsOf(original).findIndex(({ port }) => port === number);

export function shadowObjects(input: ShadowInput, shape: ShadowShape): KubeObject[] {
  const { original, metadata, closed } = input;
  const own = { [shadowLabel]: metadata.name };
  const ports = tcpPortsOf(original).map(({ name, port, appProtocol }, index) => ({
    ...{ name, port, appProtocol },
    targetPort: shape.hasWrongPort ? closed : firstPort + index,
  }));
  const selector = shape.hasWrongSelector ? { [shadowLabel]: `${metadata.name.slice(0, -1)}z` } : own;
  const network = { apiVersion: 'networking.k8s.io/v1', metadata };
  // Policies add up. So the first kind opens a namespace that denies by default, and the second blocks in one that does not.
  const policy = { podSelector: { matchLabels: own }, policyTypes: ['Ingress'], ingress: shape.isBlocked ? [] : [{}] };
  const backend = {
    service: { name: metadata.name, port: { number: shape.ingress === 'wrong' ? closed : ports[0]?.port } },
  };
  return [
    { ...network, kind: 'NetworkPolicy', spec: policy },
    ...[...groupBy(shape.pods ?? ['forward' as const], (each) => each)].map(([behaviour, all], index) =>
      deploymentOf(input, behaviour, all.length, index > 0 ? `${metadata.name}-b` : metadata.name),
    ),
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector, ipFamilies: original.spec.ipFamilies, ports } },
    ...(shape.ingress ? [{ ...network, kind: 'Ingress', ...ingressOf(input, backend) }] : []),
  ];
}

function deploymentOf(
  input: ShadowInput,
  behaviour: RelayInput['behaviour'],
  replicas: number,
  name: string,
): KubeObject {
  const { original, metadata, runId, image, placement, clientLabels } = input;
  const ports = tcpPortsOf(original).map(({ port }, index) => ({ listen: firstPort + index, to: port }));
  const relay: RelayInput = { behaviour, host: original.spec.clusterIP ?? '', ports, healthPort };
  const container = {
    ...agentContainer(image, 'relay', relay),
    ports: ports.map(({ listen }) => ({ containerPort: listen })),
    readinessProbe: { httpGet: { port: healthPort }, periodSeconds: 1, timeoutSeconds: 3, failureThreshold: 10 },
  };
  const matchLabels = { [shadowLabel]: metadata.name, 'faultdrill/behaviour': behaviour };
  const template = templateOf({ runId, container, placement, labels: { ...clientLabels, ...matchLabels } });
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { ...metadata, name },
    spec: { replicas, selector: { matchLabels }, template },
  };
}

/** If the Service has no Ingress, this one gets a class that no controller has, so that none makes a load balancer. */
function ingressOf({ ingress, metadata }: ShadowInput, backend: object) {
  const classKey = 'kubernetes.io/ingress.class';
  const oldClass = ingress?.metadata.annotations?.[classKey];
  const annotations = {
    'external-dns.alpha.kubernetes.io/controller': 'none',
    ...(oldClass && { [classKey]: oldClass }),
  };
  const rules = [{ host: shadowHost(metadata.name), http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }];
  const ingressClassName = ingress ? ingress.spec.ingressClassName : 'faultdrill-none';
  return { metadata: { ...metadata, annotations }, spec: { ingressClassName, rules } };
}
