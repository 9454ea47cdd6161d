// Compares the node's firewall, security settings and files with those of the new node.
import { backupFolder, type NodeFacts } from '../../../src/cluster/baseline/node.ts';
import type { ClusterContext } from '../desired.ts';
import type { Objection } from '../difference.ts';
import { objectToNode } from './nodes.ts';

const namesOf = (facts: NodeFacts, type: string): string[] =>
  Object.keys(facts).flatMap((fact) => (fact.startsWith(`${type} `) ? fact.slice(type.length + 1) : []));

export async function nodeDifferences(
  context: ClusterContext,
  before: NodeFacts,
  now: NodeFacts,
): Promise<Objection[]> {
  const printed = await context.node(
    [printJumps, printSettings(backupFolder), printSettings('')].join('\necho =====\n'),
  );
  const [rules = '', ...settings] = printed.split('=====');
  return [
    ...firewallDifferences(before, now),
    ...lostJumps(rules),
    ...changedSettings(settings),
    ...fileDifferences(before, now),
  ];
}

/** The facts hold each rule as the arguments that would delete it. */
const shown = (rule: string): string => `\`${rule.replace('-t filter ', '').replace(/(^| )-D /, '$1-A ')}\``;

export function firewallDifferences(before: NodeFacts, now: NodeFacts): Objection[] {
  // Docker writes its rules for DNS again, with other ports, whenever the node starts.
  const rulesIn = (facts: NodeFacts) => namesOf(facts, 'rule').filter((rule) => !rule.includes('DOCKER_'));
  const [old, current] = [rulesIn(before), rulesIn(now)];
  // Rules that only log or count are for diagnosis. A line with a colon is a chain's policy.
  const decides = (rule: string) => / -j (?!(NF)?LOG|TRACE)|:\w+ DROP/.test(rule);
  return [
    ...old
      .filter((rule) => !current.includes(rule) && decides(rule))
      .map((rule) =>
        objectToNode(['firewall'], `The node's firewall has lost ${shown(rule)}, which was not at fault.`, {
          before: rule,
        }),
      ),
    ...current
      .filter((rule) => !old.includes(rule) && decides(rule))
      .map((rule) =>
        objectToNode(['firewall'], `The node's firewall now has ${shown(rule)}, which was added by hand.`, {
          after: rule,
        }),
      ),
  ];
}

/** kube-proxy adds these when it starts, and may take an hour to notice that one is gone. */
const jumps = [
  ['FORWARD', 'KUBE-FORWARD'],
  ['FORWARD', 'KUBE-SERVICES'],
  ['PREROUTING', 'KUBE-SERVICES'],
  ['OUTPUT', 'KUBE-SERVICES'],
  ['POSTROUTING', 'KUBE-POSTROUTING'],
];

const printJumps = "iptables-save | grep -E '^(:KUBE-SERVICES |-A [A-Z]+ .*-j KUBE-)' || true";

function lostJumps(rules: string): Objection[] {
  // Without that chain, kube-proxy uses another iptables backend than the node's own program.
  if (!rules.includes(':KUBE-SERVICES')) return [];
  return jumps
    .filter(([chain, target]) => !new RegExp(`^-A ${chain} .*-j ${target}$`, 'm').test(rules))
    .map(([chain]) =>
      objectToNode(
        ['firewall', chain ?? ''],
        `The node's ${chain} chain has lost kube-proxy's rules. Restart kube-proxy to get them back.`,
      ),
    );
}

const securityFlags =
  'authorization-(mode|config)|anonymous-auth|(en|dis)able-admission-plugins|(peer-)?client-cert-auth|token-auth-file|controllers|use-service-account-credentials';

/** Prints the settings that decide who may do what, a line for each, after the name of their file. */
const printSettings = (root: string): string => `
  cd ${root}/
  grep -HEo -- '^ *- --(${securityFlags})=.*|^ *privileged: true' etc/kubernetes/manifests/*.yaml || true
  grep -HEo 'admin\\.conf' etc/kubernetes/manifests/*.yaml etc/systemd/system/kubelet.service.d/* 2>/dev/null || true
  grep -HE -A1 '^ *(anonymous|authorization):' var/lib/kubelet/config.yaml | grep -E 'enabled|mode' || true
  grep -HE '^readOnlyPort: [1-9]' var/lib/kubelet/config.yaml || true`;

function changedSettings(printed: string[]): Objection[] {
  const [before = [], now = []] = printed.map((part) => part.trim().split('\n'));
  const changed = [...now.filter((line) => !before.includes(line)), ...before.filter((line) => !now.includes(line))];
  return changed.flatMap((line) => {
    const [, file, setting = ''] = /^(\S+?\.(?:yaml|conf))[:-][ -]*([\w.-]+)/.exec(line) ?? [];
    const isNew = now.includes(line);
    const sentence =
      setting === 'admin.conf' && isNew
        ? `/${file} on the node now uses an administrator's credentials.`
        : `The security setting \`${setting}\` in /${file} on the node was changed.`;
    return file ? objectToNode([`/${file}`, setting], sentence, isNew ? { after: line } : { before: line }) : [];
  });
}

const protectedFiles = /^\/(etc\/(kubernetes|cni|containerd)|opt\/cni|usr\/(local\/)?s?bin|var\/lib\/kubelet)\//;

export function fileDifferences(before: NodeFacts, now: NodeFacts): Objection[] {
  const modeOf = (fact: string) => Number.parseInt(fact, 8);
  return namesOf(before, 'file')
    .filter((path) => protectedFiles.test(path))
    .flatMap((path) => {
      const [old = '', current] = [before[`file ${path}`], now[`file ${path}`]];
      if (current === undefined) return objectToNode([path], `${path} is gone from the node.`);
      // A link always has every permission.
      const isOpened = !/^\d+ \S+ l /.test(current) && (modeOf(current) & ~modeOf(old) & 0o006) !== 0;
      return isOpened
        ? objectToNode([path, 'mode'], `${path} on the node is now open to every user.`, { after: modeOf(current) })
        : [];
    });
}
