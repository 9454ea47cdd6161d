export const cniFile = '/etc/cni/net.d/10-pods.conflist';

/** The first node always gets this range, so its file is in the node image, and no pod waits for the controller. */
export const firstPodCidr = '10.244.0.0/24';

export function cniConfig(subnet: string): string {
  const ipam = { type: 'host-local', dataDir: '/run/cni-ipam', ranges: [[{ subnet }]], routes: [{ dst: '0.0.0.0/0' }] };
  const plugins = [
    { type: 'ptp', ipam },
    { type: 'portmap', capabilities: { portMappings: true } },
  ];
  return `${JSON.stringify({ cniVersion: '1.0.0', name: 'pods', plugins }, null, 2)}\n`;
}
