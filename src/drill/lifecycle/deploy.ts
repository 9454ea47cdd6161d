import type { Cluster } from '../../cluster/cluster.ts';
import { loadImages, loadOwnImage } from '../../cluster/images/load.ts';
import { writePlayerKubeconfig } from '../../cluster/kubeconfig.ts';
import type { Artifacts } from '../../cluster/supplies/supply.ts';
import { type TeamNamespace, writeTeamNamespace } from '../../environment/namespace/record.ts';
import { inNamespace, onCluster } from '../../environment/open.ts';
import { messageOf, nextStepOf, Problem } from '../../util/problem.ts';
import { imageNames, imagesFor } from '../plan/images.ts';
import { workspaceScript } from '../plan/repository.ts';
import { type Casting, type RunningDrill, stageOf } from '../running.ts';
import { deploy } from './apply.ts';
import type { DrillOptions } from './options.ts';

export type Cast = Omit<Casting, 'images' | 'kubernetes'>;

/** The node has the app's image, and the probe does not run from it. */
export class ProbeProblem extends Problem {}

/** Deploys on a clean cluster. The probe is there before any fault that reaches beyond its manifests. */
export async function furnishCluster(
  venue: DrillOptions,
  cluster: Cluster,
  artifacts: Artifacts,
  cast: Cast,
): Promise<RunningDrill> {
  const { shell, progress, withToolbox } = venue;
  const drill = stageOf(
    onCluster(cluster),
    { ...cast, images: imageNames(artifacts), kubernetes: artifacts.kubernetes },
    shell,
  );
  const load = async () => {
    await loadImages(cluster, imagesFor(artifacts, cast.scenario, cast.seed, withToolbox), progress);
    for (const image of cast.scenario.images ?? []) await loadOwnImage(cluster, image, progress);
  };
  const startProbe = () =>
    drill.probe.ensure().catch((error: unknown) => {
      throw new ProbeProblem(messageOf(error), nextStepOf(error));
    });
  const loaded = load();
  const prepared = Promise.all([loaded.then(startProbe), equipPlayer(drill)]);
  const isPlain =
    drill.plan.faults.every(({ needs, beforeWorkloads, inject }) => !needs && !beforeWorkloads && !inject) &&
    !drill.plan.app.prepare;
  await Promise.all([prepared, isPlain ? deploy(drill, loaded) : prepared.then(() => deploy(drill))]);
  return drill;
}

/** Makes the tenancy's namespace afresh, and deploys in it. */
export async function furnishNamespace(
  { directory, shell }: DrillOptions,
  teamNamespace: TeamNamespace,
  cast: Cast,
): Promise<RunningDrill> {
  const [{ makeAfresh, makeBackstage }, { issueToken }] = await Promise.all([
    import('../../environment/namespace/namespaces.ts'),
    import('../../environment/namespace/token.ts'),
  ]);
  await writeTeamNamespace(directory, teamNamespace);
  const site = await inNamespace(directory, teamNamespace);
  const drill = stageOf(site, { ...cast, images: teamNamespace.images, kubernetes: teamNamespace.kubernetes }, shell);
  await makeBackstage(site.kube, teamNamespace);
  await issueToken(directory, teamNamespace, site.admin);
  await Promise.all([
    makeAfresh(
      site.kube,
      teamNamespace,
      drill.plan.objects.some(({ kind }) => kind === 'ResourceQuota'),
    ),
    drill.probe.ensure(300),
    equipPlayer(drill),
  ]);
  await deploy(drill);
  return drill;
}

export async function equipPlayer({ plan, site, shell }: RunningDrill): Promise<void> {
  if (site.cluster) await writePlayerKubeconfig(site.directory, plan.params.namespace);
  await shell.prepare(plan.params);
  await shell.sh(workspaceScript(plan));
}
