import { Index, memoize } from './lookup.ts';
import { isOfKind, type Manifest } from './manifest.ts';
import { controllerLabels, equalities, type Requirement, requirementsOf, satisfies } from './selector.ts';
import { isExternalManifest } from './service.ts';
import { ownersOf, type Workload, workloadOf } from './workload.ts';

/**
 * The namespaces in which to search for objects related to one in `namespace`. '' stands for objects with no namespace.
 * They can be deployed anywhere, so they are always included. For such an object, `default` is searched as well.
 */
export const scopesOf = (namespace?: string): string[] => ['', namespace ?? 'default'];
const allNamespaces = ['*'];

/** The objects, indexed so that evaluating a selector does not get slower as their number grows. */
export class Graph {
  readonly manifests: Manifest[];
  readonly workloads: Workload[] = [];
  readonly #byKind = new Index<Manifest>();
  readonly #byName = new Index<Manifest>();
  readonly #workloadsBy = new Index<Workload>();
  readonly #selections = new Map<string, Workload[]>();

  constructor(manifests: Manifest[]) {
    for (const manifest of manifests)
      this.#byName.add(`${manifest.namespace ?? ''} ${manifest.kind} ${manifest.name}`, manifest);
    this.manifests = manifests.filter((manifest) => !this.#isRedundant(manifest));
    for (const manifest of this.manifests) {
      this.#byKind.add(manifest.kind, manifest);
      this.#byKind.add(`${manifest.kind}.${manifest.group}`, manifest);
      const workload = workloadOf(manifest);
      if (!workload) continue;
      this.workloads.push(workload);
      const keys = [
        '',
        `name ${manifest.name}`,
        `kind ${manifest.kind}`,
        ...[...workload.labels].map(([key, value]) => `${key}=${value}`),
      ];
      for (const scope of [manifest.namespace ?? '', ...allNamespaces])
        for (const key of keys) this.#workloadsBy.add(`${scope} ${key}`, workload);
    }
  }

  /**
   * `kubectl get` also lists the objects that controllers created, including old revisions. Their owner is linted in
   * their place.
   */
  #isRedundant(manifest: Manifest): boolean {
    if (!['Pod', 'ReplicaSet', 'Job'].includes(manifest.kind)) return false;
    const owners = ownersOf(manifest);
    const hash = manifest.root.at('metadata', 'labels', 'pod-template-hash').text;
    const hasOwner = owners.some(
      ({ kind = '', name = '' }) =>
        this.named(kind, manifest.namespace, name).length +
          this.named('Deployment', manifest.namespace, hash ? name.replace(`-${hash}`, '') : '').length >
        0,
    );
    const ended = ['Succeeded', 'Failed'].includes(manifest.root.at('status', 'phase').text ?? '');
    return hasOwner || ended || (owners.length > 0 && manifest.root.at('spec', 'replicas').value === 0);
  }

  ofKind(...kinds: string[]): Manifest[] {
    return kinds.flatMap((kind) => this.#byKind.get(kind));
  }

  named(kind: string, namespace: string | undefined, name: string): Manifest[] {
    const bare = kind.split('.')[0];
    return scopesOf(namespace)
      .flatMap((scope) => this.#byName.get(`${scope} ${bare} ${name}`))
      .filter((manifest) => isOfKind(manifest, kind));
  }

  /** `key` is "KEY=VALUE" for a label, "name NAME", "kind KIND", or '' for all workloads. */
  workloadsBy(scopes: string[], key: string): Workload[] {
    return scopes.flatMap((scope) => this.#workloadsBy.get(`${scope} ${key}`));
  }

  select(requirements: Requirement[], scopes = allNamespaces): Workload[] {
    const id = JSON.stringify([scopes, requirements]);
    const found =
      this.#selections.get(id) ??
      this.#candidates(requirements, scopes).filter((workload) =>
        requirements.every((each) => satisfies(workload, each)),
      );
    this.#selections.set(id, found);
    return found;
  }

  /** The shortest indexed list that is sure to contain every match. */
  #candidates(requirements: Requirement[], scopes: string[]): Workload[] {
    const choices = requirements.flatMap(({ key, operator, values }) => {
      const added = controllerLabels.get(key)?.keysFor ?? (() => []);
      return operator === 'In' ? [values.flatMap((value) => [`${key}=${value}`, ...added(value)])] : [];
    });
    const count = (keys: string[]) =>
      keys.reduce(
        (sum, key) => scopes.reduce((inner, scope) => inner + this.#workloadsBy.get(`${scope} ${key}`).length, sum),
        0,
      );
    const [keys = ['']] = choices.sort((a, b) => count(a) - count(b));
    return [...new Set(keys.flatMap((key) => this.workloadsBy(scopes, key)))];
  }

  readonly workloadOf = (manifest: Manifest): Workload | undefined =>
    this.#workloadsBy
      .get(`${manifest.namespace ?? ''} name ${manifest.name}`)
      .find((each) => each.manifest === manifest);

  /** The workloads that a Service selects. */
  readonly selectedByService = memoize((service: Manifest): Workload[] => {
    const selector = selectorOf(service);
    return selector.length > 0 ? this.select(selector, scopesOf(service.namespace)) : [];
  });

  /** The workloads that a NetworkPolicy applies to. */
  selectedByPolicy(policy: Manifest): Workload[] {
    return this.select(requirementsOf(policy.root.at('spec', 'podSelector')), scopesOf(policy.namespace));
  }

  #services?: Index<Manifest, Workload>;
  servicesOf(workload: Workload): Manifest[] {
    this.#services ??= invert(this.ofKind('Service'), this.selectedByService);
    return this.#services.get(workload);
  }

  #policies?: Index<Manifest, Workload>;
  policiesOf(workload: Workload): Manifest[] {
    this.#policies ??= invert(this.ofKind('NetworkPolicy'), (policy) => this.selectedByPolicy(policy));
    return this.#policies.get(workload);
  }
}

export const selectorOf = (service: Manifest): Requirement[] =>
  isExternalManifest(service) ? [] : equalities(service.root.at('spec', 'selector').labels);

function invert(manifests: Manifest[], workloadsOf: (manifest: Manifest) => Workload[]): Index<Manifest, Workload> {
  const inverse = new Index<Manifest, Workload>();
  for (const manifest of manifests) for (const workload of workloadsOf(manifest)) inverse.add(workload, manifest);
  return inverse;
}
