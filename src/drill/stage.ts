import { backstageOf } from '../cluster/shared/record.ts';
import type { Scenario, Scene, Setting } from '../kit/scenario.ts';
import { Probe } from '../probe/probe.ts';
import type { Current } from './current.ts';
import { type Desk, type DeskMaker, localDesk } from './desk.ts';
import { type Plan, planOf } from './plan.ts';
import { type Site, siteOf } from './site.ts';

/** A plan on a cluster. */
export interface Stage {
  plan: Plan;
  site: Site;
  desk: Desk;
  probe: Probe;
  scene: Scene;
}

export interface Casting {
  scenario: Scenario;
  seed: number;
  images: Setting['images'];
  kubernetes?: string;
  healthy?: boolean;
}

export function stageOf(
  site: Site,
  { scenario, seed, images, kubernetes, healthy }: Casting,
  makeDesk: DeskMaker = localDesk,
): Stage {
  const { api, kube, node, tenancy } = site;
  const desk = makeDesk(site);
  const plan = planOf(
    scenario,
    seed,
    { images, kubernetes, port: desk.port, workspace: desk.workspace, tenant: tenancy?.namespace },
    healthy,
  );
  const probe = new Probe(api, kube, plan.setting, tenancy && backstageOf(tenancy));
  const scene: Scene = {
    ...plan.setting,
    app: plan.app,
    kube: kube.in(plan.setting.namespace),
    send: (requests) => probe.send(requests),
    node: (script) => node(script),
    sh: desk.sh,
  };
  return { plan, site, desk, probe, scene };
}

export async function openStage(
  { slot, started, ready }: Current,
  scenario: Scenario,
  desk?: DeskMaker,
): Promise<Stage> {
  return stageOf(
    await siteOf(slot),
    { scenario, seed: started.seed, images: ready.images, kubernetes: started.kubernetes },
    desk,
  );
}
