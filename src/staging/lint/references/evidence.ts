// An object that is not in the input may be made elsewhere. So a missing object is a finding only on evidence.
import { distance } from 'fastest-levenshtein';
import type { Severity } from '../finding.ts';
import type { Graph } from '../model/graph.ts';
import { Index, lazy, memoize } from '../model/lookup.ts';
import { type Manifest, titleOf } from '../model/manifest.ts';
import { deletionVariants, isTypo, maxCandidates } from '../model/near-miss.ts';
import { isHeadlessManifest } from '../model/service.ts';
import { referencesIn } from './collect.ts';
import { partTypes } from './parts.ts';
import type { Reference } from './reference.ts';

export interface Evidence {
  severity: Severity;
  found: Manifest;
  /** What the input has instead, followed by the fix. */
  message: string;
}

/** Kinds that are easily written in place of each other. */
const families = [
  ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Rollout', 'DeploymentConfig'],
  ['ConfigMap', 'Secret'],
  ['Role', 'ClusterRole'],
  ['Issuer', 'ClusterIssuer'],
];
const familyOf = (kind: string): string => {
  const [bare = ''] = kind.split('.');
  return families.find((family) => family.includes(bare))?.[0] ?? bare;
};

/** The name without one or more of its first or last words. */
function shortForms(name: string): string[] {
  const words = name.split('-').slice(0, 12);
  return words.slice(1).flatMap((_word, at) => [words.slice(at + 1).join('-'), words.slice(0, at + 1).join('-')]);
}

/** Two names such as db-1 and db-2, or zone-a and zone-b, are usually two objects. */
const areNumbered = (a: string, b: string): boolean => {
  const [x, y] = [a, b].map((name) => name.replace(/\d+|\b[a-z]\b/g, ''));
  return x === y || Math.min(a.length, b.length) < 4;
};

/** Returns a function that looks for the object that a reference to a missing one was meant to name. */
export function evidenceIn(graph: Graph): (reference: Reference) => Evidence | undefined {
  const used = lazy(
    () =>
      new Set(
        referencesIn(graph).flatMap(({ link, kind, namespace, name }) =>
          link.grants || !link.to ? [] : graph.named(kind, namespace, name),
        ),
      ),
  );
  const indexOf = memoize((family: string) => {
    const index = new Index<Manifest>();
    for (const manifest of graph.ofKind(...(families.find(([first]) => first === family) ?? [family]))) {
      const keys = [...deletionVariants(manifest.name), ...shortForms(manifest.name)];
      for (const key of keys) index.add(`${manifest.namespace ?? ''} ${key}`, manifest);
      index.add(`* ${manifest.name}`, manifest);
    }
    return index;
  });

  return (reference) => {
    const { kind, name, namespace = 'default' } = reference;
    const keys = [...deletionVariants(name), ...shortForms(name)].flatMap((key) => [` ${key}`, `${namespace} ${key}`]);
    const index = indexOf(familyOf(kind));
    const candidates = new Set([`* ${name}`, ...keys].flatMap((key) => index.get(key).slice(0, maxCandidates)));
    const all = [...candidates].flatMap((each) => weigh(graph, reference, each, () => !used().has(each)) ?? []);
    return all.find(({ severity }) => severity === 'error') ?? all[0] ?? headlessServiceOf(graph, reference);
  };
}

function weigh(graph: Graph, reference: Reference, other: Manifest, isUnused: () => boolean): Evidence | undefined {
  const { kind, name, namespace, parts, link, isAddress } = reference;
  const isSameKind = kind.split('.')[0] === other.kind;
  const isSameNamespace = !other.namespace || other.namespace === (namespace ?? 'default');
  const answers = () => parts.map(({ name, value }) => partTypes[name].of(other, graph)?.includes(value));
  const evidence = (isCertain: boolean, message: string): Evidence | undefined =>
    answers().includes(false)
      ? undefined
      : { severity: isCertain && !isAddress ? 'error' : 'warning', found: other, message };

  if (other.name === name && !isSameKind && isSameNamespace) {
    // One name for an app's ConfigMap and for its Secret is common, and so is one name for a Role and a ClusterRole.
    const isWorkload = familyOf(kind) === 'Deployment';
    if (!isWorkload && !isUnused()) return undefined;
    return evidence(isWorkload || answers().includes(true), `They have ${titleOf(other)}. Name that kind.`);
  }
  if (!isSameKind) return undefined;
  if (other.name === name) {
    const isCopied = other.root.at('metadata', 'annotations').keys.some((key) => /reflect|replicat|kubed/.test(key));
    // Many workloads can call one Service, but the other kinds are made once for each namespace that uses them.
    if (!namespace || isCopied || !(isUnused() || isAddress || link.grants || kind.startsWith('Gateway')))
      return undefined;
    const fix = isAddress ? `Call it ${name}.${other.namespace}.` : 'Correct the namespace of one of them.';
    return evidence(false, `They have one in namespace ${other.namespace}. ${fix}`);
  }
  if (!isSameNamespace) return undefined;
  const instead = () => `They have ${titleOf(other)}${isUnused() ? ', which nothing uses' : ''}. Correct the name.`;
  if (isTypo(name, other.name)) {
    if (!areNumbered(name, other.name)) return evidence(isUnused(), instead());
    return isUnused() ? evidence(false, instead()) : undefined;
  }
  // A release's prefix, or a suffix such as -svc, is on one name and not on the other.
  const isLonger = shortForms(other.name).includes(name) || shortForms(name).includes(other.name);
  const isClose = name.length > 11 && distance(name, other.name) === 2 && !areNumbered(name, other.name);
  const isTelling = parts.length > 0 ? answers().includes(true) : !link.selectsOwnPods && !link.grants && !isAddress;
  return (isLonger || isClose) && isTelling && isUnused() ? evidence(false, instead()) : undefined;
}

function headlessServiceOf(graph: Graph, { link, from }: Reference): Evidence | undefined {
  const workload = link.selectsOwnPods && from.kind === 'StatefulSet' ? graph.workloadOf(from) : undefined;
  const service = workload && graph.servicesOf(workload).find(isHeadlessManifest);
  const message = `So its pods get no DNS names. Name ${service?.name}, the headless Service that selects them.`;
  return service && { severity: 'warning', found: service, message };
}
