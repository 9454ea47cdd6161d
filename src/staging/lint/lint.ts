import type { AddFinding, Finding, Rule } from './finding.ts';
import { variablePattern } from './model/field.ts';
import { Graph } from './model/graph.ts';
import { isForATool, type Manifest } from './model/manifest.ts';
import { fields } from './rules/fields.ts';
import { fsGroups } from './rules/fs-group.ts';
import { labelReferences } from './rules/label-references.ts';
import { policyDns, policyPorts } from './rules/network-policies.ts';
import { portLists } from './rules/port-lists.ts';
import { probePorts } from './rules/probes.ts';
import { references } from './rules/references.ts';
import { selectors } from './rules/selectors.ts';
import { targetPorts } from './rules/target-ports.ts';

/** The value of this annotation is a list of rule ids, or "all". */
export const ignoreAnnotation = 'faultdrill/ignore';

const all: Rule[] = [
  fields,
  portLists,
  selectors,
  targetPorts,
  probePorts,
  references,
  labelReferences,
  policyPorts,
  policyDns,
  fsGroups,
];

/** Lints each app apart from the others. Returns the findings, sorted by file and line. */
export function lint(...apps: Manifest[][]): Finding[] {
  const findings = new Map<string, Finding>();
  const report: AddFinding = (
    rule,
    severity,
    { kind, namespace, name, file = '', root, lineInFile },
    at,
    message,
    compared = [],
  ) => {
    const ignored =
      root
        .at('metadata', 'annotations', ignoreAnnotation)
        .text?.toLowerCase()
        .split(/[\s,]+/) ?? [];
    if (ignored.includes(rule) || ignored.includes('all')) return;
    // If one of the values is a variable, they may agree once it is filled in.
    const isVariable = (value: unknown) => typeof value === 'string' && variablePattern.test(value);
    if (rule !== 'unfilled-variable' && [at.text, ...compared.flat(2)].some(isVariable)) return;
    const line = lineInFile?.(at.line) ?? at.line;
    const finding = { rule, severity, kind, namespace: namespace ?? null, name, file, line, message };
    findings.set(JSON.stringify(finding), finding);
  };
  for (const manifests of apps) {
    const graph = new Graph(manifests.filter((manifest) => !isForATool(manifest)));
    for (const rule of all) rule(graph, report);
  }
  return [...findings.values()].sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
}
