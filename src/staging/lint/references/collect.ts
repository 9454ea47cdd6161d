// Reads every reference out of the objects, as the table says.
import { type Field, variablePattern } from '../model/field.ts';
import type { Graph } from '../model/graph.ts';
import type { Manifest } from '../model/manifest.ts';
import type { Link, PartName, Reference, Referent } from './reference.ts';
import { links, pod } from './table.ts';

const known = new WeakMap<Graph, Reference[]>();

export function referencesIn(graph: Graph): Reference[] {
  const references = known.get(graph) ?? links.flatMap((link) => referencesBy(graph, link));
  known.set(graph, references);
  return references;
}

function referencesBy(graph: Graph, link: Link): Reference[] {
  const sources =
    link.from[0] === pod
      ? graph.workloads.map(({ manifest, template }) => [manifest, template.at('spec')] as const)
      : graph.ofKind(...link.from).map((manifest) => [manifest, manifest.root] as const);
  return sources.flatMap(([from, base]) =>
    base.all(link.at).flatMap((field) => {
      if (link.unless?.(field)) return [];
      return (link.read?.(field, from, base) ?? [plainTarget(link, field, from)]).flatMap((target) => {
        const { kind = link.to, name, namespace = from.namespace, parts = [], at = field } = target;
        if (!kind || !name || variablePattern.test(name)) return [];
        const isOptional = field.at('optional').value === true;
        return { ...target, link, from, at, kind, name, namespace, parts, isOptional };
      });
    }),
  );
}

function plainTarget({ to, name: path = 'name', parts: paths = {} }: Link, field: Field, from: Manifest): Referent {
  const parts = Object.entries(paths).flatMap(([part, at]) =>
    field.all(at).flatMap((each) => {
      const value = /port/i.test(part) ? each.port : each.text;
      return value ? { name: part as PartName, value, at: each } : [];
    }),
  );
  if (!to) return { kind: from.kind, name: from.name, parts };
  const [[at], written] = [field.all(path), field.at('kind').text];
  const kind = written && !to.startsWith(`${written}.`) ? written : to;
  return { kind, name: at?.text, namespace: field.at('namespace').text || undefined, parts, at };
}
