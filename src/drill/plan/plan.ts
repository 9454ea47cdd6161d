import type { DesiredState, OwnCluster } from '../../../verifiers/guards/desired.ts';
import type { App, Verifier } from '../../api/app.ts';
import type { Fault } from '../../api/fault.ts';
import { Manifests } from '../../api/manifests.ts';
import { programs, type ScenarioParams } from '../../api/params.ts';
import { drawFrom } from '../../api/random.ts';
import type { Background, Scenario } from '../../api/scenario.ts';
import { copyObjects } from '../../api/yaml.ts';
import { nodeNames, nodePort } from '../../cluster/record.ts';
import { defaultKubernetes } from '../../cluster/versions.ts';
import { narrowPolicies } from '../../environment/namespace/isolation.ts';
import { isKind } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { probeNamespace } from '../../probe/probe.ts';
import { whileUnderWay } from '../../util/under-way.ts';
import { brokenFieldsOf } from '../changes/broken-fields.ts';
import type { Played } from '../changes/played.ts';
import { standardGuards } from '../guards/standard.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { entriesOf } from '../ledger/ledger.ts';
import { gatesOf, withUniqueIds } from './checks.ts';
import { entryIn, fitToNamespace } from './namespace.ts';

/** One version of the manifests. */
export interface Revision {
  change: NonNullable<Fault['change']>;
  objects: KubeObject[];
  /** The faults that are in it. */
  faults: Fault[];
}

/** A scenario with its objects, faults and checks computed for one seed. Computing it does not touch a cluster. */
export interface Plan {
  scenario: Scenario;
  params: ScenarioParams;
  app: App;
  faults: Fault[];
  background: Background;
  /** The objects before any fault is put in, as the scenario wrote them. */
  prepared: KubeObject[];
  /** Oldest first. The last one is deployed. */
  revisions: Revision[];
  objects: KubeObject[];
  /** Set if the team deploys with validation off. */
  skipsValidation: boolean;
  /** No two have the same id. */
  checks: Verifier[];
  /** What the general guards compare the live state with. */
  desired: DesiredState;
  /** The ids of those guards. */
  generalIds: string[];
  /** What the player has changed, and what accounts for it. */
  ledger(): Promise<Ledger>;
}

/** The parameters that depend on where the drill runs. */
export interface Location extends Pick<ScenarioParams, 'images' | 'workspace' | 'kubernetes' | 'nodes'> {
  /** The port that leads to the NodePort from the player's shell. It is missing if that shell is inside the cluster. */
  port?: number;
  /** Set on a shared cluster. */
  assignedNamespace?: string;
  /** Set on a shared cluster: the namespace of the probe and the terminals. */
  systemNamespace?: string;
  /** It is missing on a shared cluster. */
  cluster?: OwnCluster;
  excused?: DesiredState['excused'];
  played?(): Promise<Played>;
}

function notDeployed(): never {
  throw new Error('This plan is not deployed.');
}

export const placeholderImage = (role: string): string => `placeholder/${role}`;

/** For a plan that is only inspected, and never deployed. */
export const placeholderLocation: Location = {
  images: {
    app: placeholderImage('app'),
    toolbox: placeholderImage('toolbox'),
    ingress: placeholderImage('ingress'),
    ...Object.fromEntries(programs.map((program) => [program, placeholderImage(program)])),
  },
  port: nodePort,
  workspace: 'workspace',
  cluster: { baseline: notDeployed, hostPort: 0, untouched: [] },
};

export function paramsOf(scenario: Scenario, seed: number, location: Location): ScenarioParams {
  const { images, kubernetes = defaultKubernetes, port, workspace, assignedNamespace } = location;
  const namespace = assignedNamespace ?? scenario.namespace;
  const entry = assignedNamespace
    ? entryIn(scenario.app(paramsOf(scenario, seed, placeholderLocation)).manifests)
    : undefined;
  return {
    seed,
    draw: drawFrom(seed),
    namespace,
    kubectl: `kubectl -n ${namespace}`,
    images,
    nodes: location.nodes ?? nodeNames({ cluster: 'kind' }, scenario.nodes),
    kubernetes,
    ingressClass: `${namespace}-edge`,
    nodePort,
    url: port ? `http://localhost:${port}` : `http://${entry?.service}.${namespace}:${entry?.port}`,
    workspace,
    shared: assignedNamespace ? { entry } : undefined,
  };
}

/** With `healthy`, the app is prepared for its faults, but they are not put in. */
export function planOf(scenario: Scenario, seed: number, location: Location, healthy = false): Plan {
  const params = paramsOf(scenario, seed, location);
  const written = scenario.app(params);
  const { app, faults: all } = withUniqueIds(
    written,
    scenario.faults.map((make) => make(written, params)),
  );
  const faults = healthy ? [] : all;

  const manifests = new Manifests(app.manifests, app.target);
  for (const fault of all) fault.prepareManifests?.(manifests);
  const background = scenario.background?.(app, params) ?? {};
  background.prepareManifests?.(manifests);
  const prepared = copyObjects(manifests.objects);
  // A fault with no `change` is in every revision, so that a rollback does not undo it.
  const first = faults.filter(({ change }) => !change);
  for (const fault of first) fault.breakManifests?.(manifests);
  const revisions: Revision[] = [
    { change: { subject: `Deploy ${app.target.name}` }, objects: copyObjects(manifests.objects), faults: first },
  ];
  for (const fault of faults) {
    if (!fault.change) continue;
    fault.breakManifests?.(manifests);
    const included = [...(revisions.at(-1)?.faults ?? []), fault];
    revisions.push({ change: fault.change, objects: copyObjects(manifests.objects), faults: included });
  }

  // A packaged app is deployed once, so its Deployments have no earlier revision.
  if (!app.packaging) noteChangeCauses(revisions);
  const healthyObjects = copyObjects(prepared);
  for (const { objects } of params.shared ? [{ objects: healthyObjects }, ...revisions] : []) {
    fitToNamespace(objects, params);
    if (location.systemNamespace) narrowPolicies(objects, params.namespace, location.systemNamespace);
  }

  const objects = revisions.at(-1)?.objects ?? [];
  // The guards of a fault with a `change` protect that change, so they would fail on the version before it.
  const faultChecks = all.flatMap(({ checks = [], change }) =>
    checks.filter(({ kind }) => !(healthy && change && kind === 'guard')),
  );
  const { cluster, excused = () => [] } = location;
  const desired = {
    faults: all,
    healthy: healthyObjects,
    deployed: objects,
    excused,
    ...(!params.shared && { cluster }),
  };
  const ledger = whileUnderWay(async () => {
    const played = await (location.played ?? notDeployed)();
    const fields = brokenFieldsOf(app, faults, prepared);
    const repairable = faults.map((fault) => ({ ...fault, fields: fields.get(fault) ?? [] }));
    return { ...played, entries: entriesOf(played, { app, namespace: params.namespace, desired, faults: repairable }) };
  });
  const ownChecks = [...all.flatMap(gatesOf), ...app.checks, ...faultChecks];
  const general = standardGuards({
    app,
    desired,
    ledger,
    ownNamespace: location.systemNamespace ?? probeNamespace,
  }).map(
    // A scenario may be older than a guard, and have a check with its id.
    (guard) => (ownChecks.some(({ id }) => id === guard.id) ? { ...guard, id: `${guard.id}-guard` } : guard),
  );
  const { skipsValidation } = manifests;
  return {
    scenario,
    params,
    app,
    faults,
    background,
    prepared,
    revisions,
    objects,
    skipsValidation,
    checks: [...ownChecks, ...general],
    desired,
    generalIds: general.map(({ id }) => id),
    ledger,
  };
}

/** The plan for a seed, with placeholders for all that depends on a cluster. */
export const previewPlan = (scenario: Scenario, seed: number): Plan => planOf(scenario, seed, placeholderLocation);

const changeCause = 'kubernetes.io/change-cause';
export const hasHistory = (object: KubeObject): boolean =>
  isKind(object, 'Deployment') && object.metadata.annotations?.[changeCause] !== undefined;

/** Gives each Deployment that differs between revisions the text that `kubectl rollout history` shows. */
function noteChangeCauses(revisions: Revision[]): void {
  const versionsOf = (name: string) =>
    revisions.map(({ objects }) =>
      objects.find((object) => isKind(object, 'Deployment') && object.metadata.name === name),
    );
  for (const name of new Set(revisions[0]?.objects.map(({ metadata }) => metadata.name))) {
    const versions = versionsOf(name);
    if (new Set(versions.map((version) => JSON.stringify(version))).size === 1) continue;
    for (const [index, { change }] of revisions.entries()) {
      const metadata = versions[index]?.metadata;
      if (metadata) metadata.annotations = { ...metadata.annotations, [changeCause]: change.subject };
    }
  }
}

/** The command with which the team deploys its repository. */
export const deployCommand = ({ app, skipsValidation }: Plan, kubectl = 'kubectl'): string =>
  app.packaging?.deploy ?? `${kubectl} apply ${skipsValidation ? '--validate=false ' : ''}-f manifests/`;

export const usesHelm = ({ app }: Plan): boolean => app.packaging?.tool === 'helm';

export const hasNodeFault = ({ faults }: Plan): boolean => faults.some(({ needs }) => needs?.includes('node'));

/** Whether deploying the plan does more than apply its objects. */
export const hasHooks = ({ app, faults, desired }: Plan): boolean =>
  Boolean(app.prepare || app.packaging || app.startsHealthy) ||
  desired.faults.some(({ prepareCluster }) => prepareCluster) ||
  faults.some(({ needs, beforeWorkloads, inject }) => needs || beforeWorkloads || inject);
