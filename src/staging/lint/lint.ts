import type { Finding, Report, Rule } from './finding.ts';
import { Graph } from './model/graph.ts';
import type { Manifest } from './model/manifest.ts';
import { backends } from './rules/backends.ts';
import { fields } from './rules/fields.ts';
import { fsGroups } from './rules/fs-group.ts';
import { policyDns, policyPorts } from './rules/network-policies.ts';
import { probePorts } from './rules/probes.ts';
import { selectors } from './rules/selectors.ts';
import { targetPorts } from './rules/target-ports.ts';

/** The value of this annotation is a list of rule ids, or "all". */
export const ignoreAnnotation = 'faultdrill/ignore';

const all: Rule[] = [fields, selectors, targetPorts, probePorts, backends, policyPorts, policyDns, fsGroups];

/** Returns the findings, sorted by file and line. */
export function lint(manifests: Manifest[]): Finding[] {
  const graph = new Graph(manifests);
  const findings = new Map<string, Finding>();
  const report: Report = (rule, severity, { kind, namespace, name, file = '', root }, { line }, message) => {
    const ignored =
      root
        .at('metadata', 'annotations', ignoreAnnotation)
        .text?.toLowerCase()
        .split(/[\s,]+/) ?? [];
    if (ignored.includes(rule) || ignored.includes('all')) return;
    const finding = { rule, severity, kind, namespace: namespace ?? null, name, file, line, message };
    findings.set(JSON.stringify(finding), finding);
  };
  for (const rule of all) rule(graph, report);
  return [...findings.values()].sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
}
