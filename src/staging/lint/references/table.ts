// Who points at what. To follow another reference, add a row here.
import type { Field } from '../model/field.ts';
import type { Manifest } from '../model/manifest.ts';
import { addressesIn, istioHost, namespacedName } from './addresses.ts';
import { refusedByGateway } from './gateways.ts';
import type { Link, PartName, Referent, SelectorLink } from './reference.ts';

/** Stands for every kind that has pods. Its paths begin at the pod's spec. */
export const pod = 'pod';

const [gateway, istioGateway] = ['Gateway.gateway.networking.k8s.io', 'Gateway.networking.istio.io'];
const routes = ['HTTPRoute', 'GRPCRoute', 'TCPRoute', 'TLSRoute', 'UDPRoute'];
const webhooks = ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration'];
const monitors = ['ServiceMonitor', 'PodMonitor'];
const containers = 'containers|initContainers.*';
const parts = (paths: Partial<Record<PartName, string>>) => ({ parts: paths });
/** The field is the name itself, and not a mapping with a `name`. */
const plain = { name: '' };

const tlsSecret = (field: Field): Referent[] => [
  { name: field.text, parts: ['tls.crt', 'tls.key'].map((value) => ({ name: 'key', value, at: field })) },
];

/** A webhook's port is 443 unless it says otherwise. */
const webhookService = (field: Field): Referent[] => [
  {
    name: field.at('name').text,
    namespace: field.at('namespace').text,
    parts: [{ name: 'port', value: field.at('port').port ?? 443, at: field.at('port') }],
  },
];

/** The AWS load balancer controller reads the port name "use-annotation" as "see the annotations". */
const isAnAction = (backend: Field): boolean =>
  backend
    .all('servicePort')
    .concat(backend.all('port.name'))
    .some(({ text }) => text === 'use-annotation');

const ingressBackends = ['spec.defaultBackend|backend', 'spec.rules.*.http.paths.*.backend'];
const route = { rule: 'ingress-backend', to: 'Service' } as const;
const istioDestinations = ['spec.http|tcp|tls.*.route|mirrors.*.destination', 'spec.http.*.mirror'];
const strategy = 'spec.strategy.blueGreen|canary';

export const links: Link[] = [
  // Configuration.
  ...(['ConfigMap', 'Secret'] as const).flatMap((to): Link[] => {
    const word = to === 'Secret' ? 'secret' : 'configMap';
    const items = parts({ key: 'items.*.key' });
    return [
      { from: [pod], at: `${containers}.env.*.valueFrom.${word}KeyRef`, to, ...parts({ key: 'key' }) },
      { from: [pod], at: `${containers}.envFrom.*.${word}Ref`, to },
      { from: [pod], at: `volumes.*.${word}`, to, name: 'name|secretName', ...items },
      { from: [pod], at: `volumes.*.projected.sources.*.${word}`, to, ...items },
    ];
  }),
  { from: [pod], at: 'imagePullSecrets.*', to: 'Secret' },
  { from: ['ServiceAccount'], at: 'imagePullSecrets|secrets.*', to: 'Secret' },
  {
    from: monitors,
    at: 'spec.endpoints|podMetricsEndpoints.*.basicAuth.username|password',
    to: 'Secret',
    ...parts({ key: 'key' }),
  },

  // Volumes.
  { from: [pod], at: `${containers}.volumeMounts|volumeDevices.*`, ...parts({ volume: 'name' }) },
  { from: [pod], at: `${containers}.volumeMounts.*`, read: subPathKey },
  { from: [pod], at: 'volumes.*.persistentVolumeClaim', to: 'PersistentVolumeClaim', name: 'claimName' },
  { from: ['PersistentVolumeClaim'], at: 'spec.volumeName', to: 'PersistentVolume', ...plain },
  { from: ['PersistentVolumeClaim'], at: 'spec.storageClassName', to: 'StorageClass', ...plain },
  { from: ['StatefulSet'], at: 'spec.volumeClaimTemplates.*.spec.storageClassName', to: 'StorageClass', ...plain },

  // Identity and scheduling.
  { from: [pod], at: 'serviceAccountName|serviceAccount', to: 'ServiceAccount', ...plain },
  { from: [pod], at: 'priorityClassName', to: 'PriorityClass', ...plain },
  { from: ['RoleBinding', 'ClusterRoleBinding'], at: 'roleRef', to: 'Role' },
  { from: ['RoleBinding', 'ClusterRoleBinding'], at: 'subjects.*', to: 'ServiceAccount', grants: true },

  // Workloads.
  { from: ['StatefulSet'], at: 'spec.serviceName', to: 'Service', ...plain, selectsOwnPods: true },
  { from: ['HorizontalPodAutoscaler', 'ScaledObject'], at: 'spec.scaleTargetRef', to: 'Deployment' },
  { from: ['VerticalPodAutoscaler'], at: 'spec.targetRef', to: 'Deployment' },
  { from: [pod], at: `${containers}.env.*`, to: 'Service', read: addressesIn.variable },
  { from: [pod], at: `${containers}.env`, to: 'Service', read: addressesIn.hostAndPort },
  { from: [pod], at: `${containers}.args|command`, to: 'Service', read: addressesIn.arguments },
  { from: ['ConfigMap'], at: 'data', to: 'Service', read: addressesIn.configMap },

  // The API server's own calls.
  { from: webhooks, at: 'webhooks.*.clientConfig.service', to: 'Service', read: webhookService },
  { from: ['APIService'], at: 'spec.service', to: 'Service', read: webhookService },
  {
    from: ['CustomResourceDefinition'],
    at: 'spec.conversion.webhook.clientConfig.service',
    to: 'Service',
    read: webhookService,
  },

  // Ingress and certificates.
  ...ingressBackends.flatMap((at): Link[] => [
    { from: ['Ingress'], at: `${at}.service`, ...route, ...parts({ port: 'port.number|name' }), unless: isAnAction },
    { from: ['Ingress'], at, ...route, name: 'serviceName', ...parts({ port: 'servicePort' }), unless: isAnAction },
  ]),
  { from: ['Ingress'], at: 'spec.tls.*.secretName', to: 'Secret', read: tlsSecret },
  { from: ['Ingress'], at: 'spec.ingressClassName', to: 'IngressClass', ...plain },
  { from: ['Certificate'], at: 'spec.issuerRef', to: 'Issuer' },

  // Gateway API.
  {
    from: routes,
    at: 'spec.parentRefs.*',
    to: gateway,
    ...parts({ listener: 'sectionName', listenerPort: 'port' }),
    refusal: refusedByGateway,
  },
  { from: routes, at: 'spec.rules.*.backendRefs.*', ...route, ...parts({ port: 'port' }) },
  { from: routes, at: 'spec.rules.*.filters.*.requestMirror.backendRef', ...route, ...parts({ port: 'port' }) },
  { from: [gateway], at: 'spec.listeners.*.tls.certificateRefs.*', to: 'Secret' },
  { from: [gateway], at: 'spec.gatewayClassName', to: 'GatewayClass', ...plain },
  { from: ['BackendTLSPolicy'], at: 'spec.targetRefs.*', to: 'Service', ...parts({ port: 'sectionName' }) },

  // Istio.
  ...istioDestinations.map((at): Link => ({ from: ['VirtualService'], at, ...route, read: istioHost })),
  { from: ['VirtualService'], at: 'spec.gateways.*', to: istioGateway, read: namespacedName },
  { from: ['DestinationRule'], at: 'spec', to: 'Service', read: istioHost },
  { from: [istioGateway], at: 'spec.servers.*.tls.credentialName', to: 'Secret', ...plain },

  // OpenShift.
  {
    from: ['Route.route.openshift.io'],
    at: 'spec',
    ...route,
    name: 'to.name',
    ...parts({ routePort: 'port.targetPort' }),
  },
  { from: ['Route.route.openshift.io'], at: 'spec.alternateBackends.*', ...route },

  // Argo Rollouts.
  {
    from: ['Rollout'],
    at: `${strategy}.activeService|previewService|canaryService|stableService`,
    to: 'Service',
    ...plain,
    selectsOwnPods: true,
  },
  { from: ['Rollout'], at: 'spec.workloadRef', to: 'Deployment' },
  { from: ['Rollout'], at: `${strategy}.trafficRouting.nginx.stableIngress`, to: 'Ingress', ...plain },
  { from: ['Rollout'], at: `${strategy}.trafficRouting.alb.ingress`, to: 'Ingress', ...plain },
  {
    from: ['Rollout'],
    at: `${strategy}.trafficRouting.istio.virtualService`,
    to: 'VirtualService',
    ...parts({ route: 'routes.*' }),
  },
  {
    from: ['Rollout'],
    at: `${strategy}.trafficRouting.istio.destinationRule`,
    to: 'DestinationRule',
    ...parts({ ownSubset: 'canarySubsetName|stableSubsetName' }),
  },
  ...[`${strategy}.analysis|prePromotionAnalysis|postPromotionAnalysis`, `${strategy}.steps.*.analysis`].map(
    (at): Link => ({ from: ['Rollout'], at: `${at}.templates.*`, to: 'AnalysisTemplate', name: 'templateName' }),
  ),
];

/** A `subPath` that is no key of the volume's ConfigMap or Secret gives the container an empty folder. */
function subPathKey(mount: Field, _from: Manifest, spec: Field): Referent[] {
  const [at, name] = [mount.at('subPath'), mount.at('name').text];
  const volume = at.text ? spec.all('volumes.*').find((each) => each.at('name').text === name) : undefined;
  const [source] = volume?.all('configMap|secret') ?? [];
  if (!source || source.has('items') || source.at('optional').value) return [];
  const [kind, value] = [volume?.has('secret') ? 'Secret' : 'ConfigMap', at.text?.replace(/^\.\//, '') ?? ''];
  return [
    { kind, name: source.all('name|secretName')[0]?.text, parts: [{ name: 'key', value, at }], onlyIfPresent: true },
  ];
}

/** References by label. A Service's own selector has more to it, and has its rule in rules/selectors.ts. */
export const selectorLinks: SelectorLink[] = [
  { from: ['PodDisruptionBudget'], at: 'spec.selector', to: pod },
  { from: ['NetworkPolicy'], at: 'spec.podSelector', to: pod },
  { from: ['NetworkPolicy'], at: 'spec.ingress|egress.*.from|to.*', selector: 'podSelector', to: pod, isPeer: true },
  { from: ['NetworkPolicy'], at: 'spec.ingress|egress.*.from|to.*.namespaceSelector', to: 'Namespace' },
  { from: ['ServiceMonitor'], at: 'spec', selector: 'selector', to: 'Service', ports: 'endpoints.*.port' },
  { from: ['PodMonitor'], at: 'spec', selector: 'selector', to: pod, ports: 'podMetricsEndpoints.*.port' },
  { from: ['AuthorizationPolicy', 'PeerAuthentication', 'RequestAuthentication'], at: 'spec.selector', to: pod },
];

/** Objects that make a Secret or a ConfigMap when they are applied: the kind, where its name is, and the kind made. */
export const makers: [from: string, at: string, to: string][] = [
  ['Certificate', 'spec.secretName', 'Secret'],
  ['SealedSecret', 'metadata.name', 'Secret'],
  ['ExternalSecret', 'spec.target.name', 'Secret'],
  ['ExternalSecret', 'metadata.name', 'Secret'],
  ['VaultStaticSecret', 'spec.destination.name', 'Secret'],
  ['SecretProviderClass', 'spec.secretObjects.*.secretName', 'Secret'],
  ['Bundle', 'metadata.name', 'ConfigMap'],
  ['Service.serving.knative.dev', 'metadata.name', 'Service'],
];
