import { programs, type ScenarioParams } from '../../api/params.ts';
import type { OwnImage } from '../../api/scenario.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { linkHelm } from '../../cluster/helm.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { fetchImages, forPrograms } from '../../cluster/images/images.ts';
import { createCluster, NodeTrafficProblem, recreatePlain } from '../../cluster/lifecycle/create.ts';
import { loadImages } from '../../cluster/lifecycle/load-images.ts';
import { loadOwnImages } from '../../cluster/lifecycle/own-images.ts';
import { resetOrCreateCluster } from '../../cluster/lifecycle/reuse.ts';
import { readCluster } from '../../cluster/record.ts';
import { PullProblem } from '../../cluster/supplies/host/pull.ts';
import type { Artifacts } from '../../cluster/supplies/supply.ts';
import { whyNotUsable } from '../../kube/namespace.ts';
import type { Kube } from '../../kube/objects.ts';
import { ProbeProblem, probeNamespace } from '../../probe/probe.ts';
import { waitFor } from '../../util/poll.ts';
import { exit, Problem, summaryOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { MissingAbilityProblem } from '../abilities/ability.ts';
import { recordAbilities } from '../abilities/record.ts';
import { requireAbilities } from '../abilities/require.ts';
import { failedAbility } from '../abilities/try.ts';
import type { CleanEnvironment, EnvironmentProvider, Needs } from '../environment.ts';
import { releaseNamespace } from '../namespace/release.ts';
import { kindEnvironment } from './environment.ts';
import { containerSandbox } from './sandbox.ts';

export interface KindOptions {
  directory: DrillDirectory;
  progress: Progress;
  /** Called only when the tools and images are needed, because preparing them can take minutes. */
  artifacts(): Promise<Artifacts>;
  /** Set if no person has used the cluster, so that a failure is no reason to replace it. */
  trustCluster?: boolean;
}

export function kindProvider(options: KindOptions): EnvironmentProvider {
  const { directory, progress, artifacts } = options;
  return {
    isShared: false,
    check: async () => (await artifacts()).kubernetes,
    async fetchImages(roles) {
      const { images } = await artifacts();
      await fetchImages(roles.map((role) => images[role]));
    },
    installHelm: async () => linkHelm(directory, await (await artifacts()).helm('machine')),
    async warmUp() {
      // A cluster of several nodes is kept, because the next drill may want those.
      const { nodeCount = 1, isolated } = readCluster(directory) ?? {};
      await resetOrCreateCluster(
        { directory, artifacts: await artifacts(), progress, nodeCount, isolated },
        probeNamespace,
      );
    },
    releasePrevious: () => releaseNamespace(directory, progress),
    withCleanEnvironment: (setUp, needs = {}) => withCleanCluster(options, needs, setUp),
    sandbox: async () => containerSandbox(directory, await artifacts()),
  };
}

async function withCleanCluster<T>(
  options: KindOptions,
  { nodeCount = 1, roles = [], abilities = [], isolated }: Needs,
  setUp: (environment: CleanEnvironment) => Promise<T>,
): Promise<T> {
  const { directory, progress, trustCluster } = options;
  const artifacts = await options.artifacts();
  const used = nodeCount > 1 ? programs.filter((program) => roles.includes(program)) : [];
  const wanted = {
    directory,
    artifacts,
    progress,
    nodeCount,
    isolated,
    programs: used.map((role) => artifacts.images[role]),
  };
  const tryAndSetUp = async (cluster: Cluster, reused: boolean) => {
    const environment = cleanEnvironment(cluster, reused, artifacts, progress);
    const wasPlayed = reused && !trustCluster;
    await requireAbilities(cluster, { ids: abilities, images: environment.images, progress, wasPlayed });
    return setUp(environment);
  };
  const attempt = (cluster: Cluster, reused: boolean): Promise<T> =>
    tryAndSetUp(cluster, reused).catch(async (error: unknown) => {
      // A new cluster would not fix a mistake in a scenario, a failed pull, or the machine.
      const isUsage = error instanceof Problem && error.status === exit.usage;
      if (isUsage || error instanceof PullProblem || error instanceof MissingAbilityProblem) throw error;
      // A player can damage a node in ways that the baseline does not show.
      if (reused && !trustCluster) {
        progress.note(`Replacing the cluster, which does not behave as a new one would. ${summaryOf(error)}`);
        return attempt(await createCluster(wanted), false);
      }
      // The node has the probe's image, so a probe that does not start may be the fault of a speed-up.
      if (!(error instanceof ProbeProblem) || cluster.plain) throw error;
      return attempt(await recreatePlain(wanted, summaryOf(error)), false);
    });
  const { cluster, reused } = await resetOrCreateCluster(wanted, probeNamespace).catch(async (error: unknown) => {
    // A new cluster of several nodes tries the traffic between them, before any pod of ours runs.
    if (!(error instanceof Error && error.cause instanceof NodeTrafficProblem)) throw error;
    const ability = failedAbility('node-traffic', error);
    await recordAbilities(directory.home, [ability]);
    throw new MissingAbilityProblem([ability]);
  });
  return attempt(cluster, reused);
}

export const imageNames = ({ images }: Pick<Artifacts, 'images'>): ScenarioParams['images'] => ({
  app: images.app.name,
  toolbox: images.toolbox.name,
  ingress: images.ingress.name,
  ...forPrograms((program) => images[program].name),
});

function cleanEnvironment(
  cluster: Cluster,
  reused: boolean,
  artifacts: Artifacts,
  progress: Progress,
): CleanEnvironment {
  return {
    ...kindEnvironment(cluster),
    images: imageNames(artifacts),
    kubernetes: artifacts.kubernetes,
    async loadImages({ roles, own }) {
      // A team's manifests may name one of the supply's images, which the engine does not have.
      const supplied = ({ name }: OwnImage) => Object.values(artifacts.images).find((image) => image.name === name);
      const wanted = [...roles.map((role) => artifacts.images[role]), ...own.flatMap((image) => supplied(image) ?? [])];
      // A new node has these already. A player may have removed one from a node that was used before.
      const unknown = [...new Set(wanted)].filter((image) => reused || !artifacts.preloaded.includes(image));
      if (unknown.length > 0) await loadImages(cluster, unknown, progress);
      await loadOwnImages(
        cluster,
        own.filter((image) => !supplied(image)),
        progress,
      );
    },
    createNamespace: (name) => createNamespace(cluster.kube, name),
  };
}

async function createNamespace(kube: Kube, name: string): Promise<void> {
  if (name !== 'default') await kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  await waitFor('the namespace', () => whyNotUsable(kube, name), 90, 30);
}
