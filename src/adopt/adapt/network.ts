import { nodePort } from '../../cluster/record.ts';
import type { NetworkPolicy } from '../../kube/network-policy.ts';
import { probeNamespace } from '../../probe/probe.ts';
import type { Adaptation } from './adaptation.ts';

const cloudFields = [
  'loadBalancerClass',
  'loadBalancerIP',
  'loadBalancerSourceRanges',
  'allocateLoadBalancerNodePorts',
  'healthCheckNodePort',
  'externalIPs',
  'clusterIPs',
  'ipFamilies',
  'ipFamilyPolicy',
] as const;

export function adaptServices(app: Adaptation): void {
  for (const service of app.all('Service')) {
    const { spec } = service;
    if (spec.type === 'LoadBalancer') {
      spec.type = 'NodePort';
      app.note(service, 'The LoadBalancer became a NodePort');
    }
    for (const field of cloudFields) delete spec[field];
    if (spec.clusterIP !== 'None') delete spec.clusterIP;
    if (spec.type === 'ExternalName')
      app.note(service, 'It names a host outside the app. The pods reach that host only with --allow-network');
  }
  // The drill's own NodePort is the only one that reaches this machine.
  const open = app.all('Service').flatMap(({ spec }) => (spec.type === 'NodePort' ? (spec.ports ?? []) : []));
  const entry = open.find(({ protocol = 'TCP' }) => protocol === 'TCP');
  if (entry && !open.some((port) => port.nodePort === nodePort)) entry.nodePort = nodePort;
  for (const ingress of app.all('Ingress'))
    app.note(ingress, 'It has no controller here, so its Services are checked directly');
}

/** Only the pods that a policy has isolated already are selected, so nothing else changes for them. */
export function admitProbe(app: Adaptation): void {
  for (const policy of app.all('NetworkPolicy') as NetworkPolicy[]) {
    const { podSelector = {}, policyTypes = ['Ingress'] } = policy.spec;
    if (!policyTypes.includes('Ingress')) continue;
    const from = [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': probeNamespace } } }];
    const metadata = { name: `${policy.metadata.name}-verify`, namespace: policy.metadata.namespace };
    app.add(
      { ...policy, metadata, spec: { podSelector, policyTypes: ['Ingress'], ingress: [{ from }] } },
      'Created, so that `verify` may call the pods',
    );
  }
}
