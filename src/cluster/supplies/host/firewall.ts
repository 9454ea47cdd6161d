import { existsSync, readFileSync } from 'node:fs';
import { type Finding, warning } from '../supply.ts';
import type { EngineInfo } from './engines.ts';

const setting = 'net.bridge.bridge-nf-call-iptables';
const settingFile = '/proc/sys/net/bridge/bridge-nf-call-iptables';

/** Docker turns this on. The file is missing until the kernel's br_netfilter module is loaded. */
const firewallSeesBridges = () => existsSync(settingFile) && readFileSync(settingFile, 'utf8').trim() === '1';

/**
 * Traffic between the containers of Podman as root crosses a bridge of this machine. If the firewall sees it, Docker's
 * rules drop it. Podman's own rules rewrite a node's address, and the answer is lost if there is no default route.
 */
export function firewallFindings({ host }: EngineInfo, seesBridges = firewallSeesBridges()): Finding[] {
  if (!host || host.serviceIsRemote || host.security?.rootless || !seesBridges) return [];
  return [
    warning(
      "This machine's firewall can drop traffic between Podman's containers, which drills with several nodes and game days need.",
      `If they time out, use Docker, or run \`sysctl -w ${setting}=0\`. Do not run it on a Kubernetes node.`,
    ),
  ];
}
