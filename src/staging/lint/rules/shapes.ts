// The fields of the parts of a manifest that the rules read, as of Kubernetes 1.34.

/** `strings` is a string, or a list or mapping of strings. */
export type Shape = 'any' | 'strings' | 'port' | 'labels' | 'protocol' | { [key: string]: Shape } | [Shape];

/** `others` are keys whose values no rule reads. */
const keys = (others: string, read: Record<string, Shape> = {}): Record<string, Shape> => ({
  ...Object.fromEntries(
    others
      .split(/\s+/)
      .filter(Boolean)
      .map((key) => [key, 'any' as const]),
  ),
  ...read,
});

const metadata = keys(
  `generateName uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds finalizers
   ownerReferences managedFields selfLink`,
  { name: 'strings', namespace: 'strings', labels: 'labels', annotations: 'strings' },
);
const expressions: Shape = [keys('key operator', { values: 'strings' })];
const selector = keys('', { matchLabels: 'labels', matchExpressions: expressions });
const networkActions = {
  httpGet: keys('path host scheme httpHeaders', { port: 'port' }),
  tcpSocket: keys('host', { port: 'port' }),
};
const probe = keys(
  'exec initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold terminationGracePeriodSeconds',
  { ...networkActions, grpc: keys('service', { port: 'port' }) },
);
const hook = keys('exec sleep', networkActions);
const container = keys(
  `name image workingDir envFrom resources resizePolicy restartPolicy restartPolicyRules volumeMounts volumeDevices
   terminationMessagePath terminationMessagePolicy imagePullPolicy securityContext stdin stdinOnce tty`,
  {
    command: 'strings',
    args: 'strings',
    env: [keys('valueFrom', { name: 'strings', value: 'strings' })],
    ports: [keys('name hostIP', { containerPort: 'port', hostPort: 'port', protocol: 'protocol' })],
    readinessProbe: probe,
    livenessProbe: probe,
    startupProbe: probe,
    lifecycle: keys('stopSignal', { postStart: hook, preStop: hook }),
  },
);

const nodeTerm = { matchExpressions: expressions };
const nodeAffinity: Shape = {
  requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [nodeTerm] },
  preferredDuringSchedulingIgnoredDuringExecution: [{ preference: nodeTerm }],
};
const podTerm = { labelSelector: selector, namespaceSelector: selector };
const podAffinity: Shape = {
  requiredDuringSchedulingIgnoredDuringExecution: [podTerm],
  preferredDuringSchedulingIgnoredDuringExecution: [{ podAffinityTerm: podTerm }],
};

const podSpec = keys(
  `volumes ephemeralContainers restartPolicy terminationGracePeriodSeconds activeDeadlineSeconds dnsPolicy dnsConfig
   nodeName serviceAccountName serviceAccount automountServiceAccountToken hostNetwork hostPID hostIPC hostUsers
   hostname hostnameOverride hostAliases subdomain shareProcessNamespace securityContext imagePullSecrets schedulerName
   priority priorityClassName preemptionPolicy readinessGates runtimeClassName enableServiceLinks overhead
   setHostnameAsFQDN os schedulingGates resourceClaims resources`,
  {
    containers: [container],
    initContainers: [container],
    nodeSelector: 'strings',
    affinity: { nodeAffinity, podAffinity, podAntiAffinity: podAffinity },
    tolerations: [{ value: 'strings' }],
    topologySpreadConstraints: [{ labelSelector: selector }],
  },
);
const template = { metadata, spec: podSpec };
const controller = keys('replicas strategy updateStrategy serviceName', { selector, template });
const job = keys('', { template });

const service = keys(
  `type clusterIP clusterIPs externalIPs externalName sessionAffinity sessionAffinityConfig loadBalancerIP
   loadBalancerClass loadBalancerSourceRanges externalTrafficPolicy internalTrafficPolicy healthCheckNodePort
   publishNotReadyAddresses ipFamilies ipFamilyPolicy allocateLoadBalancerNodePorts trafficDistribution`,
  {
    selector: 'labels',
    ports: [keys('name appProtocol', { port: 'port', targetPort: 'port', nodePort: 'port', protocol: 'protocol' })],
  },
);

const backend = keys('resource serviceName', {
  servicePort: 'port',
  service: keys('name', { port: keys('name', { number: 'port' }) }),
});
const ingress = keys('ingressClassName tls', {
  backend,
  defaultBackend: backend,
  rules: [keys('host', { http: { paths: [keys('path pathType', { backend })] } })],
});

const peers: Shape = [keys('ipBlock', { podSelector: selector, namespaceSelector: selector })];
const ports: Shape = [{ port: 'port', endPort: 'port', protocol: 'protocol' }];
const policy = keys('policyTypes', {
  podSelector: selector,
  ingress: [{ from: peers, ports }],
  egress: [{ to: peers, ports }],
});

const specs: Record<string, Shape> = {
  Pod: podSpec,
  Deployment: controller,
  ReplicaSet: controller,
  StatefulSet: controller,
  DaemonSet: controller,
  ReplicationController: { ...controller, selector: 'labels' },
  Job: job,
  CronJob: { jobTemplate: { metadata, spec: job } },
  Service: service,
  Ingress: ingress,
  NetworkPolicy: policy,
  PodDisruptionBudget: { selector },
};

export const shapes = new Map<string, Shape>([
  ...Object.entries(specs).map(([kind, spec]) => [kind, keys('apiVersion kind status', { metadata, spec })] as const),
  ['ConfigMap', { metadata, data: 'strings' }],
  ['Secret', { metadata, data: 'strings', stringData: 'strings' }],
]);
export const anyObject: Shape = { metadata };
export const anyPodOwner: Shape = { metadata, spec: { template } };
