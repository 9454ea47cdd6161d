import { linkHelm } from '../../cluster/helm.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { ensureHelm } from '../../cluster/supplies/host/helm.ts';
import type { Progress } from '../../util/progress.ts';
import type { EnvironmentProvider } from '../environment.ts';
import { namespaceEnvironment } from './environment.ts';
import { createSystemNamespace, recreateTeamNamespace } from './namespaces.ts';
import { readTeamNamespace, type TeamNamespace, writeTeamNamespace } from './record.ts';
import { releaseNamespace } from './release.ts';
import { podSandbox } from './sandbox.ts';
import { adminClientOf } from './shared-cluster.ts';

export interface NamespaceOptions {
  directory: DrillDirectory;
  progress: Progress;
  /** Called only when the cluster is needed, so that bad input is reported without connecting to it. */
  team(): Promise<TeamNamespace>;
}

export function namespaceProvider({ directory, progress, team }: NamespaceOptions): EnvironmentProvider {
  // A shared cluster pulls its own images, and is already running.
  const nothing = async () => {};
  return {
    isShared: true,
    check: async () => (await team()).kubernetes,
    fetchImages: nothing,
    installHelm: async () => linkHelm(directory, await ensureHelm(directory.home, progress)),
    warmUp: nothing,
    async releasePrevious() {
      if (readTeamNamespace(directory)?.namespace !== (await team()).namespace)
        await releaseNamespace(directory, progress);
    },
    async withCleanEnvironment(setUp) {
      const record = await team();
      await writeTeamNamespace(directory, record);
      const environment = namespaceEnvironment(directory, record);
      await createSystemNamespace(environment.kube, record);
      return setUp({
        ...environment,
        images: record.images,
        kubernetes: record.kubernetes,
        loadImages: nothing,
        createNamespace: (_name, objects) => recreateTeamNamespace(environment, record, objects),
      });
    },
    sandbox: async () => podSandbox(await team(), adminClientOf(await team())),
  };
}
