import type { Cluster } from '../cluster/cluster.ts';
import { handOver } from '../cluster/kubeconfig.ts';
import { loadImages, loadOwnImage } from '../cluster/load.ts';
import { type Tenancy, writeTenancy } from '../cluster/shared/record.ts';
import type { Stock } from '../cluster/supply.ts';
import { messageOf, nextStepOf, Problem } from '../kit/problem.ts';
import { deploy } from './deploy.ts';
import { imageNames, imagesFor } from './images.ts';
import { workspaceScript } from './repository.ts';
import { inNamespace, onCluster } from './site.ts';
import { type Casting, type Stage, stageOf } from './stage.ts';
import type { Venue } from './venue.ts';

export type Cast = Omit<Casting, 'images' | 'kubernetes'>;

/** The node has the app's image, and the probe does not run from it. */
export class ProbeProblem extends Problem {}

/** Deploys on a clean cluster. The probe is there before any fault that reaches beyond its manifests. */
export async function furnishCluster(venue: Venue, cluster: Cluster, stock: Stock, cast: Cast): Promise<Stage> {
  const { desk, progress, withToolbox } = venue;
  const stage = stageOf(onCluster(cluster), { ...cast, images: imageNames(stock), kubernetes: stock.kubernetes }, desk);
  const load = async () => {
    await loadImages(cluster, imagesFor(stock, cast.scenario, cast.seed, withToolbox), progress);
    for (const image of cast.scenario.images ?? []) await loadOwnImage(cluster, image, progress);
  };
  const startProbe = () =>
    stage.probe.ensure().catch((error: unknown) => {
      throw new ProbeProblem(messageOf(error), nextStepOf(error));
    });
  const loaded = load();
  const prepared = Promise.all([loaded.then(startProbe), equipPlayer(stage)]);
  const isPlain =
    stage.plan.faults.every(({ needs, arm, inject }) => !needs && !arm && !inject) && !stage.plan.app.prepare;
  await Promise.all([prepared, isPlain ? deploy(stage, loaded) : prepared.then(() => deploy(stage))]);
  return stage;
}

/** Makes the tenancy's namespace afresh, and deploys in it. */
export async function furnishNamespace({ slot, desk }: Venue, tenancy: Tenancy, cast: Cast): Promise<Stage> {
  const [{ makeAfresh, makeBackstage }, { issueToken }] = await Promise.all([
    import('../cluster/shared/namespaces.ts'),
    import('../cluster/shared/tenancy.ts'),
  ]);
  await writeTenancy(slot, tenancy);
  const site = await inNamespace(slot, tenancy);
  const stage = stageOf(site, { ...cast, images: tenancy.images, kubernetes: tenancy.kubernetes }, desk);
  await makeBackstage(site.kube, tenancy);
  await issueToken(slot, tenancy, site.landlord);
  await Promise.all([
    makeAfresh(
      site.kube,
      tenancy,
      stage.plan.objects.some(({ kind }) => kind === 'ResourceQuota'),
    ),
    stage.probe.ensure(300),
    equipPlayer(stage),
  ]);
  await deploy(stage);
  return stage;
}

export async function equipPlayer({ plan, site, desk }: Stage): Promise<void> {
  if (site.cluster) await handOver(site.slot, plan.setting.namespace);
  await desk.equip(plan.setting);
  await desk.sh(workspaceScript(plan));
}
