import { closest } from 'fastest-levenshtein';
import type { AddFinding, Rule } from '../finding.ts';
import type { Graph } from '../model/graph.ts';
import { type Manifest, titleOf } from '../model/manifest.ts';
import { isTypo } from '../model/near-miss.ts';
import { referencesIn } from '../references/collect.ts';
import { evidenceIn } from '../references/evidence.ts';
import { partTypes } from '../references/parts.ts';
import type { Part, Reference } from '../references/reference.ts';
import { makers } from '../references/table.ts';

/** Follows every reference by name in references/table.ts. */
export const references: Rule = (graph, report) => {
  const [evidenceFor, isMade] = [evidenceIn(graph), madeOnTheCluster(graph)];
  for (const reference of referencesIn(graph)) {
    const { link, from, at, kind, name, namespace } = reference;
    const targets = link.to || kind !== from.kind ? targetsOf(graph, reference) : [from];
    const [target] = targets;
    if (!target) {
      const isExcused = reference.isOptional || reference.onlyIfPresent || isMade(reference);
      const evidence = isExcused ? undefined : evidenceFor(reference);
      const where = namespace && !kind.startsWith('Cluster') ? ` in namespace ${namespace}` : '';
      const problem = `It names ${kind.split('.')[0]} ${name}, which these files do not have${where}.`;
      if (evidence)
        report(link.rule ?? 'missing-object', evidence.severity, from, at, `${problem} ${evidence.message}`, [
          kind,
          namespace,
          evidence.found.name,
          evidence.found.namespace,
        ]);
      continue;
    }
    // Another object may add keys to a Secret that is in the input.
    if (kind !== 'Service' && isMade(reference)) continue;
    for (const part of reference.parts) checkPart(graph, reference, part, targets, report);
    const refusal = link.refusal?.(reference, target);
    if (refusal) report('route-not-accepted', 'error', from, at, refusal, [namespace, from.namespace]);
  }
};

function targetsOf(graph: Graph, { kind, namespace, name, onlyIfPresent, isAddress }: Reference): Manifest[] {
  const found = graph.named(kind, namespace, name);
  return isAddress && onlyIfPresent ? found.filter((each) => each.namespace) : found;
}

function checkPart(graph: Graph, reference: Reference, part: Part, targets: Manifest[], report: AddFinding): void {
  const { link, from, namespace, isOptional, isAddress } = reference;
  const type = partTypes[part.name];
  const lists = targets.map((target) => type.of(target, graph));
  // In `{password:abc}` and in `{password: a,bc}`, a key with no value is a part of the password.
  const hasValue = (key: string) =>
    targets.some(({ root }) => root.all('data|stringData|binaryData').some((data) => data.at(key).text !== undefined));
  if (lists.some((list) => !list || list.includes(part.value))) return;
  const values = [...new Set(lists.flatMap((list) => list ?? []))].filter(
    (value) => part.name !== 'key' || (/^[\w.-]+$/.test(`${value}`) && hasValue(`${value}`)),
  );

  const target = targets[0] as Manifest;
  const names = values.filter((value) => typeof value === 'string');
  const nearest = typeof part.value === 'string' && names.length > 0 ? closest(part.value, names) : '';
  const meant = nearest && isTypo(nearest, String(part.value)) ? `Use ${nearest}.` : undefined;
  const advice = type.advice?.(part.value, target, graph) ?? meant;
  // A workload that names its own Service often gives its public address or the one that it listens on.
  const isOwn = isAddress && graph.selectedByService(target).some(({ manifest }) => manifest === from);
  if ((isOptional && !meant) || isOwn) return;

  const isDoubtful = isOptional || part.isImplied || (isAddress && !target.namespace && namespace !== from.namespace);
  const has = (isAddress ? values.filter((value) => typeof value === 'number') : values).slice(0, 12).join(', ');
  const owner = target === from ? 'its pod' : titleOf(target);
  const message = `It names the ${type.noun} ${JSON.stringify(part.value)} of ${owner}, which has ${has || 'none'}. ${advice ?? (has ? 'Use one of those, or add it.' : 'Add it.')}`;
  const rule =
    link.rule ?? (part.name === 'key' ? 'missing-key' : /port/i.test(part.name) ? 'missing-port' : 'missing-part');
  report(rule, isDoubtful ? 'warning' : 'error', from, part.at, message, [part.value, values]);
}

/** Returns a function that says whether the cluster, or another object of the input, makes what a reference names. */
function madeOnTheCluster(graph: Graph): (reference: Reference) => boolean {
  const made = new Set(['ServiceAccount default', 'ConfigMap kube-root-ca.crt', 'Service kubernetes']);
  for (const [from, at, to] of makers)
    for (const { root } of graph.ofKind(from)) for (const { text } of root.all(at)) made.add(`${to} ${text}`);
  for (const { root } of graph.ofKind('Service', 'Ingress', 'Gateway')) {
    for (const [key, value] of root.at('metadata', 'annotations').labels) {
      if (key.endsWith('serving-cert-secret-name')) made.add(`Secret ${value}`);
      if (!/^cert-manager\.io\/|tls-acme$/.test(key)) continue;
      for (const path of ['spec.tls.*.secretName', 'spec.listeners.*.tls.certificateRefs.*.name'])
        for (const { text } of root.all(path)) made.add(`Secret ${text}`);
    }
  }
  return ({ kind, name }) => made.has(`${kind} ${name}`);
}
