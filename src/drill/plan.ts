import { join } from 'node:path';
import { houseRules } from '../../verifiers/guards/index.ts';
import type { Slot } from '../cluster/home.ts';
import { nodePort } from '../cluster/record.ts';
import { drawFrom } from '../kit/draw.ts';
import { Manifests, workloadKinds } from '../kit/manifests.ts';
import type { KubeObject, Service } from '../kit/objects.ts';
import type { App, Fault, Scenario, Setting } from '../kit/scenario.ts';
import type { Verifier } from '../kit/verifier.ts';

/** One version of the manifests. */
export interface Revision {
  change: NonNullable<Fault['change']>;
  objects: KubeObject[];
}

/** A scenario worked out for one seed and place. Making one touches nothing. */
export interface Plan {
  scenario: Scenario;
  setting: Setting;
  app: App;
  faults: Fault[];
  /** Oldest first. The last is what runs. */
  revisions: Revision[];
  objects: KubeObject[];
  checks: Verifier[];
}

export type Place = Pick<Setting, 'images'> & { hostPort: number; workspace: string };

export const workspaceOf = (slot: Slot): string => join(slot.folder, 'workspace');

/** With `healthy`, the app has all that its faults need, and none of them. */
export function planOf(scenario: Scenario, seed: number, place: Place, healthy = false): Plan {
  const { namespace } = scenario;
  const setting: Setting = {
    seed,
    draw: drawFrom(seed),
    namespace,
    kubectl: `kubectl -n ${namespace}`,
    images: place.images,
    ingressClass: 'traefik',
    nodePort,
    url: `http://localhost:${place.hostPort}`,
    workspace: place.workspace,
  };
  const app = scenario.app(setting);
  const all = scenario.faults.map((make) => make(app, setting));
  const faults = healthy ? [] : all;

  const manifests = new Manifests(app.manifests, app.target);
  for (const fault of all) fault.equip?.(manifests);
  // Edits with no story were always there, as far as history shows, so that a rollback does not undo them.
  for (const fault of faults) if (!fault.change) fault.edit?.(manifests);
  const revisions: Revision[] = [
    { change: { subject: `Deploy ${app.target.name}` }, objects: structuredClone(manifests.objects) },
  ];
  for (const { change, edit } of faults) {
    if (!change) continue;
    edit?.(manifests);
    revisions.push({ change, objects: structuredClone(manifests.objects) });
  }

  const { objects } = manifests;
  const checks = [...app.checks, ...all.flatMap((fault) => fault.checks ?? []), ...houseRules(app, all, objects)];
  return { scenario, setting, app, faults, revisions, objects, checks };
}

export const isWorkload = ({ kind }: KubeObject): boolean =>
  [...workloadKinds, 'DaemonSet', 'Job', 'CronJob'].includes(kind);

export function publishesPort({ objects, setting }: Plan): boolean {
  const services = objects.filter((object): object is Service => object.kind === 'Service');
  return services.some(({ spec }) => spec.ports?.some((port) => port.nodePort === setting.nodePort));
}
