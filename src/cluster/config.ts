import { auditFolder, auditLog, auditLogFolder } from './audit.ts';
import { nodePort } from './record.ts';

/** kind's configuration for a drill's one-node cluster. */
export function kindConfig(hostPort: number, apiServerPort: number, etcdTag?: string): object {
  // kind writes kubeadm v1beta3 for this Kubernetes version, where extraArgs is a map.
  const cluster = {
    kind: 'ClusterConfiguration',
    // A dozen RSA keys take seconds to make.
    featureGates: { PublicKeysECDSA: true },
    apiServer: {
      extraArgs: {
        'audit-policy-file': `${auditFolder}/policy.json`,
        'audit-log-path': auditLog,
        'audit-log-maxsize': '2000',
      },
      extraVolumes: [auditFolder, auditLogFolder].map((path, index) => ({
        name: `audit-${index}`,
        hostPath: path,
        mountPath: path,
        pathType: 'DirectoryOrCreate',
      })),
    },
    // One throwaway node needs neither elections nor durable writes.
    controllerManager: {
      extraArgs: {
        'leader-elect': 'false',
        'kube-api-qps': '200',
        'kube-api-burst': '400',
        'node-monitor-period': '1s',
      },
    },
    scheduler: { extraArgs: { 'leader-elect': 'false' } },
    etcd: { local: { imageTag: etcdTag, extraArgs: { 'unsafe-no-fsync': 'true' } } },
  };
  // The kubelet's default would take over a minute to show an edited ConfigMap or Secret inside a pod.
  const kubelet = { kind: 'KubeletConfiguration', syncFrequency: '10s' };
  // These serve nodes that join later, and a restart of the kubelet to renew a certificate that is good for a year.
  const init = {
    kind: 'InitConfiguration',
    skipPhases: ['preflight', 'upload-config', 'bootstrap-token', 'show-join-command', 'kubelet-finalize'],
    // Nothing would approve the renewal, and the kubelet would ask anew every 15 minutes. kubeadm overrides the file's field.
    nodeRegistration: { kubeletExtraArgs: { 'rotate-certificates': 'false' } },
  };
  // Zero would mean the default of a second.
  const proxy = { kind: 'KubeProxyConfiguration', iptables: { minSyncPeriod: '10ms' } };
  return {
    apiVersion: 'kind.x-k8s.io/v1alpha4',
    kind: 'Cluster',
    featureGates: { MutatingAdmissionPolicy: true },
    runtimeConfig: { 'admissionregistration.k8s.io/v1beta1': 'true' },
    networking: { apiServerAddress: '127.0.0.1', apiServerPort },
    kubeadmConfigPatches: [cluster, init, kubelet, proxy].map((patch) => JSON.stringify(patch)),
    nodes: [
      { role: 'control-plane', extraPortMappings: [{ containerPort: nodePort, hostPort, listenAddress: '127.0.0.1' }] },
    ],
  };
}
