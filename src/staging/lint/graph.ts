import type { Item } from './items.ts';
import { Index, remembered } from './lookup.ts';
import { ownersOf, type Pods, podsOf } from './pods.ts';
import { addedLabels, equalities, meets, type Requirement, requirementsOf } from './selector.ts';
import { isExternal } from './services.ts';

/**
 * The namespaces whose objects can stand beside one in `namespace`. An object that names none goes wherever it is
 * deployed, so it may be anyone's neighbour; its own neighbours are those like it, and those in `default`.
 */
export const scopesOf = (namespace?: string): string[] => ['', namespace ?? 'default'];
const anywhere = ['*'];

/** Objects, indexed so that "which pods does this select?" costs no more as their number grows. */
export class Graph {
  readonly items: Item[];
  readonly pods: Pods[] = [];
  readonly #byKind = new Index<Item>();
  readonly #byName = new Index<Item>();
  readonly #podsBy = new Index<Pods>();
  readonly #selections = new Map<string, Pods[]>();

  constructor(items: Item[]) {
    for (const item of items) this.#byName.add(`${item.namespace ?? ''} ${item.kind} ${item.name}`, item);
    this.items = items.filter((item) => !this.#isEcho(item));
    for (const item of this.items) {
      this.#byKind.add(item.kind, item);
      const pods = podsOf(item);
      if (!pods) continue;
      this.pods.push(pods);
      const keys = ['', `name ${item.name}`, ...[...pods.labels].map(([key, value]) => `${key}=${value}`)];
      for (const scope of [item.namespace ?? '', ...anywhere])
        for (const key of keys) this.#podsBy.add(`${scope} ${key}`, pods);
    }
  }

  /** `kubectl get` also lists what controllers made, old revisions among it. Their owner speaks for them. */
  #isEcho(item: Item): boolean {
    if (!['Pod', 'ReplicaSet', 'Job'].includes(item.kind)) return false;
    const owners = ownersOf(item);
    const hash = item.root.at('metadata', 'labels', 'pod-template-hash').text;
    const present = owners.some(
      ({ kind = '', name = '' }) =>
        this.named(kind, item.namespace, name).length +
          this.named('Deployment', item.namespace, hash ? name.replace(`-${hash}`, '') : '').length >
        0,
    );
    const ended = ['Succeeded', 'Failed'].includes(item.root.at('status', 'phase').text ?? '');
    return present || ended || (owners.length > 0 && item.root.at('spec', 'replicas').value === 0);
  }

  ofKind(...kinds: string[]): Item[] {
    return kinds.flatMap((kind) => this.#byKind.get(kind));
  }

  named(kind: string, namespace: string | undefined, name: string): Item[] {
    return scopesOf(namespace).flatMap((scope) => this.#byName.get(`${scope} ${kind} ${name}`));
  }

  /** By "KEY=VALUE", by "name NAME", or with '' all. */
  podsBy(scopes: string[], key: string): Pods[] {
    return scopes.flatMap((scope) => this.#podsBy.get(`${scope} ${key}`));
  }

  select(requirements: Requirement[], scopes = anywhere): Pods[] {
    const id = JSON.stringify([scopes, requirements]);
    const found =
      this.#selections.get(id) ??
      this.#candidates(requirements, scopes).filter((pods) => requirements.every((each) => meets(pods, each)));
    this.#selections.set(id, found);
    return found;
  }

  /** The shortest list that must hold every match. */
  #candidates(requirements: Requirement[], scopes: string[]): Pods[] {
    const choices = requirements.flatMap(({ key, operator, values }) => {
      if (key === 'statefulset.kubernetes.io/pod-name')
        return [values.flatMap((value) => [`name ${value.replace(/-\d+$/, '')}`, `name ${value}`])];
      return operator === 'In' && !addedLabels.has(key) ? [values.map((value) => `${key}=${value}`)] : [];
    });
    const count = (keys: string[]) =>
      keys.reduce(
        (sum, key) => scopes.reduce((inner, scope) => inner + this.#podsBy.get(`${scope} ${key}`).length, sum),
        0,
      );
    const [keys = ['']] = choices.sort((a, b) => count(a) - count(b));
    return [...new Set(keys.flatMap((key) => this.podsBy(scopes, key)))];
  }

  /** The pods behind a Service. */
  readonly behind = remembered((service: Item): Pods[] => {
    const selector = selectorOf(service);
    return selector.length > 0 ? this.select(selector, scopesOf(service.namespace)) : [];
  });

  /** The pods that a NetworkPolicy applies to. */
  under(policy: Item): Pods[] {
    return this.select(requirementsOf(policy.root.at('spec', 'podSelector')), scopesOf(policy.namespace));
  }

  #services?: Map<Pods, Item[]>;
  servicesOf(pods: Pods): Item[] {
    this.#services ??= invert(this.ofKind('Service'), this.behind);
    return this.#services.get(pods) ?? [];
  }

  #policies?: Map<Pods, Item[]>;
  policiesOf(pods: Pods): Item[] {
    this.#policies ??= invert(this.ofKind('NetworkPolicy'), (policy) => this.under(policy));
    return this.#policies.get(pods) ?? [];
  }
}

export const selectorOf = (service: Item): Requirement[] =>
  isExternal(service) ? [] : equalities(service.root.at('spec', 'selector').labels);

function invert(items: Item[], podsOfItem: (item: Item) => Pods[]): Map<Pods, Item[]> {
  const inverse = new Map<Pods, Item[]>();
  for (const item of items) {
    for (const pods of podsOfItem(item)) {
      if (!inverse.get(pods)?.push(item)) inverse.set(pods, [item]);
    }
  }
  return inverse;
}
