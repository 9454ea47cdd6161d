// The net changes to the node's files and firewall.

import { dirname } from 'node:path/posix';
import { backupFolder, differences, type NodeFacts, readNodeFacts } from '../../cluster/baseline/node.ts';
import { cniFile } from '../../kube/cni.ts';
import { quote } from '../../util/quote.ts';
import { capitalized } from '../../util/text.ts';
import { settingsIn } from '../ledger/loss.ts';
import type { FaultRecord, NetChange } from '../store/events.ts';
import type { BrokenNode } from '../store/outage.ts';
import { textDiff } from './diff.ts';

type Node = (script: string) => Promise<string>;

const mostFiles = 40;
const pathsIn = (facts: string[]): string[] => facts.flatMap((fact) => /^file (\/.*)/s.exec(fact)?.[1] ?? []);

/** The text of each file that is small, is not binary and holds no key. kindnet lays its file out anew, so jq does too. */
async function readTexts(node: Node, paths: string[]): Promise<Record<string, string>> {
  if (paths.length === 0) return {};
  const printed = await node(`for file in ${paths.map(quote).join(' ')}; do
    [ -f "$file" ] && [ "$(stat -L -c %s "$file")" -le 65536 ] && grep -Iq '' "$file" || continue
    grep -Eq 'PRIVATE KEY|client-key-data|token:' "$file" && continue
    show=cat
    case $file in *${cniFile}) ! jq empty "$file" 2>/dev/null || show='jq -S .' ;; esac
    printf '%s\\0' "$file"; $show "$file"; printf '\\0'
  done`);
  const parts = printed.split('\0');
  return Object.fromEntries(
    parts.flatMap((path, index) => (index % 2 === 0 && path ? [[path, parts[index + 1] ?? '']] : [])),
  );
}

/** Adds what has changed since `healthy` to the record of the broken node. */
export async function readBrokenNode(node: Node, healthy: NodeFacts, known?: BrokenNode): Promise<BrokenNode> {
  const now = await readNodeFacts(node);
  const broken = differences(healthy, now);
  const kept = Object.entries(known?.facts ?? now).filter(([fact]) => !broken.includes(fact));
  return {
    facts: Object.fromEntries([...kept, ...Object.entries(now).filter(([fact]) => broken.includes(fact))]),
    broken: [...(known?.broken ?? []), ...broken],
    texts: { ...known?.texts, ...(await readTexts(node, pathsIn(broken).slice(0, mostFiles))) },
  };
}

/** Apps write to these by themselves, so only their modes and owners are compared. */
const isAppData = /^\/(var\/data|data|srv|mnt)\//;
const isScratch = /^\/(tmp|root|run|var\/tmp)\/|\/\.[^/]*\.sw.$/;

/** A change belongs to a fault on the node if it is where the fault is, or at a path that its lesson or fixes name. */
export async function nodeChanges(
  node: Node,
  start: BrokenNode,
  faults: FaultRecord[],
  title = 'the node',
): Promise<NetChange[]> {
  const now = await readNodeFacts(node);
  const changed = differences(start.facts, now);
  const paths = pathsIn(changed)
    .filter((path) => !isScratch.test(path))
    .slice(0, mostFiles);
  const texts = await readTexts(node, [...paths, ...paths.map((path) => backupFolder + path)]);
  const onNode = faults.filter(({ needs }) => needs?.includes('node'));
  const [forRules, forFiles] = [true, false].map(
    (isNetwork) => onNode.find(({ hop }) => (hop === 'network') === isNetwork)?.id,
  );

  const oldTextOf = (path: string) => start.texts[path] ?? texts[backupFolder + path];
  const isNew = (path: string) => !(`file ${path}` in start.facts);
  const originalOf = (path: string) =>
    isNew(path) && texts[path] ? paths.find((each) => !isNew(each) && oldTextOf(each) === texts[path]) : undefined;
  const faultAt = (path: string) => {
    const isNear = pathsIn(start.broken).some((each) => path.startsWith(`${each}/`) || dirname(each) === dirname(path));
    const naming = onNode.find(({ lesson, fixes }) => JSON.stringify([lesson, fixes]).includes(path))?.id;
    return naming ?? (isNear ? forFiles : undefined);
  };

  const files = paths.flatMap((path) => {
    const [before, after] = [start.facts[`file ${path}`], now[`file ${path}`]];
    const [oldText, newText] = isAppData.test(path) ? ['', ''] : [oldTextOf(path), texts[path]];
    const original = originalOf(path);
    const diff = original ? `+ (a copy of ${original}, as it was)` : fileDiff(before, after, oldText, newText);
    return diff ? change(faultAt(original ?? path), `${path} on ${title}`, diff) : [];
  });
  const rules = changed
    .filter((fact) => fact.startsWith('rule ') && !fact.includes('DOCKER_'))
    .map(
      (fact) => `${fact in now ? '+' : '-'} ${fact.replace(/^rule (-t filter )?/, '').replace(/(^| )-D /, '$1-A ')}`,
    );
  return [
    ...(rules.length > 0 ? [change(forRules, `${capitalized(title)}'s iptables rules`, rules.join('\n'))] : []),
    ...files,
  ];
}

/** `before` and `after` are facts: the mode, the owner, and then a file's size and time or another entry's type. */
function fileDiff(before?: string, after?: string, oldText?: string, newText?: string): string | undefined {
  const [oldMode, newMode] = [before, after].map((fact) => fact?.split(' ').slice(0, 2).join(' '));
  const modes =
    before && after && oldMode !== newMode ? [`- mode and owner: ${oldMode}`, `+ mode and owner: ${newMode}`] : [];
  const isReadable = (!before || oldText !== undefined) && (!after || newText !== undefined);
  if (isReadable)
    return [...modes, ...(oldText === newText ? [] : [textDiff(oldText ?? '', newText ?? '')])].join('\n');
  if (modes.length > 0) return modes.join('\n');
  // A new or removed folder shows in its files.
  if (/^\S+ \S+ d /.test(before ?? after ?? '')) return undefined;
  const link = /^\S+ \S+ l (.*)/s.exec(after ?? '')?.[1];
  if (link) return `+ (a link to ${link})`;
  return before && after ? '  (changed)' : after ? '+ (created)' : '- (removed)';
}

const change = (fault: string | undefined, name: string, diff: string): NetChange => ({
  fault,
  name,
  title: name,
  diff,
});

/** The lines that the faults have put into the node's files and firewall. A short one may be in any file. */
export async function newLines(node: Node, { texts, broken, facts }: BrokenNode): Promise<string[]> {
  const paths = Object.keys(texts).filter((path) => !isAppData.test(path));
  const backups = await readTexts(
    node,
    paths.map((path) => backupFolder + path),
  );
  const old = new Set(Object.values(backups).flatMap(settingsIn));
  const lines = paths.flatMap((path) => settingsIn(texts[path])).filter((line) => !old.has(line));
  const rules = broken.flatMap((fact) => (fact in facts && /^rule .*? -D \S+ (.*)/.exec(fact)?.[1]) || []);
  // `iptables -L` writes a rule in its own way.
  const listed = rules.flatMap((rule) => /--dport (\d+)/.exec(rule)?.[1] ?? []).map((port) => `dpt:${port}`);
  return [
    ...lines.map((line) => String(line).replace(/^- /, '')).filter(({ length }) => length >= 16),
    ...rules,
    ...listed,
  ];
}
