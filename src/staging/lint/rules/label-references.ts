// Follows every reference by label in references/table.ts.
import type { AddFinding, Rule } from '../finding.ts';
import type { Field } from '../model/field.ts';
import { type Graph, scopesOf } from '../model/graph.ts';
import { Index, lazy } from '../model/lookup.ts';
import { type Manifest, titleOf } from '../model/manifest.ts';
import { isTypo, nearMisses } from '../model/near-miss.ts';
import { mayBeOperatorPods } from '../model/operators.ts';
import { comparedBy, describeSelector, meets, type Requirement, requirementsOf } from '../model/selector.ts';
import type { SelectorLink } from '../references/reference.ts';
import { pod, selectorLinks } from '../references/table.ts';

interface Selection {
  link: SelectorLink;
  from: Manifest;
  at: Field;
  selector: Requirement[];
  /** Undefined if it selects in namespaces that cannot be known from the input. */
  scopes?: string[];
}

/** What was selected: its title, and the names of its ports. */
type Selected = { title: string; ports: string[] }[];

export const labelReferences: Rule = (graph, report) => {
  const follow = { [pod]: followToPods(graph, report), Service: followToServices(graph, report) };
  for (const link of selectorLinks) {
    for (const from of graph.ofKind(...link.from)) {
      for (const field of from.root.all(link.at)) {
        const at = link.selector ? field.at(link.selector) : field;
        const selection = { link, from, at, selector: requirementsOf(at), scopes: scopesIn(from, field) };
        if (selection.selector.length === 0) continue;
        if (link.to === 'Namespace') followToNamespaces(graph, selection, report);
        else
          checkPorts(from, field.all(link.ports ?? 'none'), follow[link.to as keyof typeof follow](selection), report);
      }
    }
  }
};

function scopesIn(from: Manifest, field: Field): string[] | undefined {
  const namespaces = field.at('namespaceSelector');
  const isOwn = namespaces.value === undefined || (from.kind !== 'NetworkPolicy' && namespaces.keys.length === 0);
  if (isOwn) return scopesOf(from.namespace);
  const names = [...namespaces.all('matchNames.*'), namespaces.at('matchLabels', 'kubernetes.io/metadata.name')];
  const scopes = names.flatMap(({ text }) => text ?? []);
  return scopes.length > 0 ? ['', ...scopes] : undefined;
}

function followToPods(graph: Graph, report: AddFinding): (selection: Selection) => Selected {
  const nearMiss = nearMisses(graph);
  return ({ link, from, at, selector, scopes }) => {
    const selected = graph.select(selector, scopes);
    if (selected.length > 0)
      return link.ports
        ? selected.map(({ manifest, ports }) => ({
            title: titleOf(manifest),
            ports: ports.flatMap(({ name }) => name ?? []),
          }))
        : [];
    const problem = `The selector ${describeSelector(selector)} matches no pod`;
    const [elsewhere] = from.namespace && scopes ? graph.select(selector) : [];
    const namespace = scopes?.at(-1) ?? from.namespace;
    const near = nearMiss({ name: link.isPeer ? '' : from.name, namespace }, selector);
    if (elsewhere && !near) {
      const fix = link.selector
        ? 'Name that namespace in a namespaceSelector beside it.'
        : 'Put both in one namespace.';
      const message = `${problem} in namespace ${namespace}, but it matches ${titleOf(elsewhere.manifest)} in namespace ${elsewhere.manifest.namespace}. ${fix}`;
      report('selector-other-namespace', 'warning', from, at, message, [namespace, elsewhere.manifest.namespace]);
    } else if (near && !near.onlyLacks && !mayBeOperatorPods(graph, selector)) {
      const message = `${problem}. The pods of ${titleOf(near.workload.manifest)} have ${near.difference}. Make the selector and the pod template's labels match.`;
      const isCertain = !link.isPeer && near.workload.manifest.name === from.name;
      report(
        'selector-no-match',
        isCertain ? 'error' : 'warning',
        from,
        at,
        message,
        comparedBy(selector, near.workload.labels),
      );
    }
    return [];
  };
}

const labelsOf = ({ root }: Manifest): Map<string, string> => root.at('metadata', 'labels').labels;

function followToServices(graph: Graph, report: AddFinding): (selection: Selection) => Selected {
  const byLabel = lazy(() => {
    const index = new Index<Manifest>();
    for (const service of graph.ofKind('Service'))
      for (const pair of labelsOf(service)) index.add(pair.join('='), service);
    return index;
  });
  return ({ from, at, selector, scopes }) => {
    const isInScope = ({ namespace = '' }: Manifest) => !scopes || !from.namespace || scopes.includes(namespace);
    const [shortest = graph.ofKind('Service')] = selector
      .filter(({ operator }) => operator === 'In')
      .map(({ key, values }) => values.flatMap((value) => byLabel().get(`${key}=${value}`)))
      .sort((a, b) => a.length - b.length);
    const matching = shortest.filter((service) => selector.every((each) => meets(labelsOf(service), each)));
    const selected = matching.filter(isInScope);
    const problem = `The selector ${describeSelector(selector)} matches no Service`;
    // People often give the labels of the pods, and forget that it selects Services.
    const [meant] = [
      ...graph.named('Service', from.namespace, from.name),
      ...graph
        .select(selector, scopes)
        .slice(0, 1)
        .flatMap((workload) => graph.servicesOf(workload)),
    ];
    if (selected.length === 0 && matching[0]) {
      const message = `${problem} in its namespaces, but it matches ${titleOf(matching[0])} in namespace ${matching[0].namespace}. Name that namespace in namespaceSelector.`;
      report('selector-other-namespace', 'warning', from, at, message, [scopes, matching[0].namespace]);
    } else if (selected.length === 0 && meant && !mayBeOperatorPods(graph, selector)) {
      const has = [...labelsOf(meant)].map((pair) => pair.join('=')).join(',') || 'no labels';
      const message = `${problem}. ${titleOf(meant)} has ${has}. Make the selector and the Service's own labels match.`;
      report('selector-no-match', 'error', from, at, message, comparedBy(selector, labelsOf(meant)));
    }
    return selected.map((service) => ({
      title: titleOf(service),
      ports: service.root.all('spec.ports.*.name').flatMap(({ text }) => text ?? []),
    }));
  };
}

/** A monitor that lists spare ports still works. One that finds none of its ports scrapes nothing. */
function checkPorts(from: Manifest, wanted: Field[], selected: Selected, report: AddFinding): void {
  const names = new Set(selected.flatMap(({ ports }) => ports));
  const missing = selected[0] ? wanted.filter(({ text = '' }) => !names.has(text)) : [];
  for (const at of missing) {
    const isCertain = missing.length === wanted.length;
    if (!isCertain && ![...names].some((name) => isTypo(name, at.text ?? ''))) continue;
    const message = `It names the port ${JSON.stringify(at.text)}, but ${selected[0]?.title} has ${[...names].join(', ') || 'no named port'}. Use the name of a port that it has.`;
    report('missing-port', isCertain ? 'error' : 'warning', from, at, message, [...names]);
  }
}

/** A namespace has no label `name` unless its manifest gives it one. */
function followToNamespaces(graph: Graph, { from, at, selector }: Selection, report: AddFinding): void {
  const byName = 'kubernetes.io/metadata.name';
  for (const { key, operator, values } of selector) {
    const [value = ''] = values;
    const [named] = operator === 'In' && key !== byName ? graph.named('Namespace', undefined, value) : [];
    if (!named || graph.ofKind('Namespace').some((each) => labelsOf(each).get(key) === value)) continue;
    const message = `The selector ${key}=${value} matches no namespace, because ${titleOf(named)} has no such label. Select ${byName}: ${value}.`;
    report('selector-no-match', 'warning', from, at, message, [key, value, labelsOf(named).get(key)]);
  }
}
