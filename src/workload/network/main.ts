// The pod network of the embedded node. It does what kindnet does on kind's own: it gives each node its range of
// addresses, adds routes to the other nodes, and enforces NetworkPolicy.
// execa would add more to the time and the memory that every node spends on this program than the program itself.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { NetworkPolicy } from '../../kube/network-policy.ts';
import type { KubeObject, NodeObject, Pod } from '../../kube/objects.ts';
import { log } from '../log.ts';
import { cniConfig, cniFile } from './cni.ts';
import { rulesetOf } from './rules.ts';
import { watch } from './watch.ts';

const nodeName = process.env.NODE_NAME ?? '';
const seen: { nodes?: NodeObject[]; policies?: NetworkPolicy[]; pods?: Pod[]; namespaces?: KubeObject[] } = {};

/** The last script that each program has run. */
const applied = new Map<string, string>();

function apply(program: string, args: string[], input: string): void {
  if (applied.get(program) === input) return;
  writeFileSync('/tmp/script', input);
  const { status, stderr } = spawnSync(program, [...args, '/tmp/script']);
  if (status !== 0) log(`${program} failed: ${stderr}`);
  else applied.set(program, input);
}

function routesTo(nodes: NodeObject[]): string {
  const routes = nodes.map(({ metadata, spec, status }) => {
    const address = status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
    return metadata.name !== nodeName && address && spec?.podCIDR
      ? `route replace ${spec.podCIDR} via ${address}\n`
      : '';
  });
  return routes.join('');
}

let hasWrittenConfig = false;

function reconcile(): void {
  const { nodes = [], policies, pods, namespaces } = seen;
  const podCidr = nodes.find(({ metadata }) => metadata.name === nodeName)?.spec?.podCIDR;
  if (!podCidr) return;
  if (!hasWrittenConfig && !(existsSync(cniFile) && readFileSync(cniFile, 'utf8') === cniConfig(podCidr)))
    writeFileSync(cniFile, cniConfig(podCidr));
  hasWrittenConfig = true;
  if (nodes.length > 1) apply('ip', ['-force', '-batch'], routesTo(nodes));
  if (policies && pods && namespaces)
    apply('nft', ['-f'], rulesetOf({ nodeName, podCidr, policies, pods, namespaces }));
}

let scheduled: NodeJS.Immediate | undefined;

const store =
  <Key extends keyof typeof seen>(key: Key) =>
  (objects: (typeof seen)[Key]) => {
    seen[key] = objects;
    clearImmediate(scheduled);
    scheduled = setImmediate(reconcile);
  };

process.on('SIGTERM', () => process.exit(0));
// Someone on the node may have removed the routes or the rules.
setInterval(() => {
  applied.clear();
  reconcile();
}, 10_000);
log(`managing the pod network of ${nodeName}`);
await Promise.all([
  watch<NodeObject>('/api/v1/nodes', store('nodes')),
  watch<Pod>('/api/v1/pods', store('pods')),
  watch('/api/v1/namespaces', store('namespaces')),
  watch<NetworkPolicy>('/apis/networking.k8s.io/v1/networkpolicies', store('policies')),
]);
