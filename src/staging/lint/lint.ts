import type { Finding, Rule, Say } from './finding.ts';
import { Graph } from './graph.ts';
import type { Item } from './items.ts';
import { backends } from './rules/backends.ts';
import { fsGroups } from './rules/fs-group.ts';
import { policyDns, policyPorts } from './rules/policies.ts';
import { probePorts } from './rules/probes.ts';
import { selectors } from './rules/selectors.ts';
import { spelling } from './rules/spelling.ts';
import { targetPorts } from './rules/target-ports.ts';

/** Its value is a list of rules, or "all". */
export const silencer = 'faultdrill/ignore';

const all: Rule[] = [spelling, selectors, targetPorts, probePorts, backends, policyPorts, policyDns, fsGroups];

/** Findings in the order of their files and lines. */
export function lint(items: Item[]): Finding[] {
  const graph = new Graph(items);
  const findings = new Map<string, Finding>();
  const say: Say = (rule, severity, { kind, namespace, name, file = '', root }, { line }, message) => {
    const silenced =
      root
        .at('metadata', 'annotations', silencer)
        .text?.toLowerCase()
        .split(/[\s,]+/) ?? [];
    if (silenced.includes(rule) || silenced.includes('all')) return;
    const finding = { rule, severity, kind, namespace: namespace ?? null, name, file, line, message };
    findings.set(JSON.stringify(finding), finding);
  };
  for (const rule of all) rule(graph, say);
  return [...findings.values()].sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
}
