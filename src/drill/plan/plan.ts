import { standardGuards } from '../../../verifiers/guards/index.ts';
import { Manifests, workloadKinds } from '../../api/manifests.ts';
import { drawFrom } from '../../api/random.ts';
import type { App, Fault, Scenario, ScenarioParams } from '../../api/scenario.ts';
import type { Verifier } from '../../api/verifier.ts';
import { nodePort } from '../../cluster/record.ts';
import { defaultKubernetes } from '../../cluster/versions.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { entryIn, fitToNamespace } from './namespace.ts';

/** One version of the manifests. */
export interface Revision {
  change: NonNullable<Fault['change']>;
  objects: KubeObject[];
}

/** A scenario worked out for one seed and place. Making one touches nothing. */
export interface Plan {
  scenario: Scenario;
  params: ScenarioParams;
  app: App;
  faults: Fault[];
  /** Oldest first. The last is what runs. */
  revisions: Revision[];
  objects: KubeObject[];
  checks: Verifier[];
}

export interface Location extends Pick<ScenarioParams, 'images' | 'workspace' | 'kubernetes'> {
  /** As a desk has it. */
  port?: number;
  /** On a shared cluster: the namespace that the drill is given. */
  tenant?: string;
}

/** Good enough to work a plan out with, where nothing will be deployed. */
export const placeholderLocation: Location = {
  images: { app: 'app', toolbox: 'toolbox', ingress: 'ingress' },
  port: nodePort,
  workspace: 'workspace',
};

export function paramsOf(scenario: Scenario, seed: number, place: Location): ScenarioParams {
  const { images, kubernetes = defaultKubernetes, port, workspace, tenant } = place;
  const namespace = tenant ?? scenario.namespace;
  const entry = tenant ? entryIn(scenario.app(paramsOf(scenario, seed, placeholderLocation)).manifests) : undefined;
  return {
    seed,
    draw: drawFrom(seed),
    namespace,
    kubectl: `kubectl -n ${namespace}`,
    images,
    kubernetes,
    ingressClass: `${namespace}-edge`,
    nodePort,
    url: port ? `http://localhost:${port}` : `http://${entry?.service}.${namespace}:${entry?.port}`,
    workspace,
    shared: tenant ? { entry } : undefined,
  };
}

/** With `healthy`, the app has all that its faults need, and none of them. */
export function planOf(scenario: Scenario, seed: number, place: Location, healthy = false): Plan {
  const params = paramsOf(scenario, seed, place);
  const app = scenario.app(params);
  const all = scenario.faults.map((make) => make(app, params));
  const faults = healthy ? [] : all;

  const manifests = new Manifests(app.manifests, app.target);
  for (const fault of all) fault.prepareManifests?.(manifests);
  // Edits with no story were always there, as far as history shows, so that a rollback does not undo them.
  for (const fault of faults) if (!fault.change) fault.breakManifests?.(manifests);
  const revisions: Revision[] = [
    { change: { subject: `Deploy ${app.target.name}` }, objects: structuredClone(manifests.objects) },
  ];
  for (const { change, breakManifests } of faults) {
    if (!change) continue;
    breakManifests?.(manifests);
    revisions.push({ change, objects: structuredClone(manifests.objects) });
  }

  noteChangeCauses(revisions);
  if (params.shared) for (const revision of revisions) fitToNamespace(revision.objects, params);

  const objects = revisions.at(-1)?.objects ?? [];
  // Where the fault is a change that is to stay, its guards would object to the version before it.
  const extras = all.flatMap(({ checks = [], change }) =>
    checks.filter(({ kind }) => !(healthy && change && kind === 'guard')),
  );
  const checks = [...app.checks, ...extras, ...standardGuards(app, all, objects)];
  const distinct = checks.filter(({ id }, index) => checks.findIndex((check) => check.id === id) === index);
  return { scenario, params, app, faults, revisions, objects, checks: distinct };
}

const changeCause = 'kubernetes.io/change-cause';
export const hasHistory = ({ kind, metadata }: KubeObject): boolean =>
  kind === 'Deployment' && metadata.annotations?.[changeCause] !== undefined;

/** Gives each Deployment that differs between revisions the text that `kubectl rollout history` shows. */
function noteChangeCauses(revisions: Revision[]): void {
  const versionsOf = (name: string) =>
    revisions.map(({ objects }) =>
      objects.find(({ kind, metadata }) => kind === 'Deployment' && metadata.name === name),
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

export const isWorkload = ({ kind }: KubeObject): boolean =>
  [...workloadKinds, 'DaemonSet', 'Job', 'CronJob'].includes(kind);

/** How the team deploys its repository. */
export const deployArguments = ({ faults }: Plan): string =>
  `apply ${faults.some((fault) => fault.unvalidated) ? '--validate=false ' : ''}-f manifests/`;
