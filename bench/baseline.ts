import { join } from 'node:path';
import { execa } from 'execa';
import getPort from 'get-port';
import { loadBuiltIn } from '../src/catalogue/built-in.ts';
import { kind } from '../src/cluster/engine.ts';
import type { Artifacts } from '../src/cluster/supplies/supply.ts';
import { placeholderLocation, planOf } from '../src/drill/plan/plan.ts';
import { imageNames } from '../src/environment/kind/provider.ts';

/** The baseline: the kind and kubectl commands that a user would run, with the same engine, images and manifests. */
export async function plainScript(
  { tools, plainNodeImage, images, etcdTag, corefile }: Artifacts,
  folder: string,
  name: string,
) {
  const kubeconfig = join(folder, 'kubeconfig');
  const kubectl = (args: string, input = '') =>
    execa(tools.kubectl, ['--kubeconfig', kubeconfig, '--cache-dir', folder, ...args.split(' ')], { input });
  const [scenario] = await loadBuiltIn(['stale-target-port']);
  if (!scenario) throw new Error('The benchmark needs the scenario stale-target-port.');
  // A plain kind cluster does not serve the admission policy that the background has.
  const { objects } = planOf(scenario, 0, {
    ...placeholderLocation,
    images: imageNames({ images }),
    withoutBackground: true,
  });
  const archives = [await images.app.archive(), await images.ingress.archive()];
  const config = {
    apiVersion: 'kind.x-k8s.io/v1alpha4',
    kind: 'Cluster',
    nodes: [
      {
        role: 'control-plane',
        extraPortMappings: [{ containerPort: 30_000, hostPort: await getPort(), listenAddress: '127.0.0.1' }],
      },
    ],
    kubeadmConfigPatches: etcdTag
      ? [JSON.stringify({ kind: 'ClusterConfiguration', etcd: { local: { imageTag: etcdTag } } })]
      : [],
  };
  const apply = async () => {
    await kubectl('create namespace prod');
    await kubectl('apply -n prod -f -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
    await kubectl('wait -n prod --for condition=Available deployments --all --timeout 180s');
  };
  const named = ['--name', name, '--kubeconfig', kubeconfig];
  return {
    async create() {
      await kind(tools, ['create', 'cluster', ...named, '--image', plainNodeImage, '--wait', '180s', '--config', '-'], {
        input: JSON.stringify(config),
        seconds: 600,
      });
      if (corefile)
        await kubectl(
          'replace -n kube-system -f -',
          JSON.stringify({
            apiVersion: 'v1',
            kind: 'ConfigMap',
            metadata: { name: 'coredns' },
            data: { Corefile: corefile },
          }),
        );
      for (const archive of archives)
        await kind(tools, ['load', 'image-archive', archive, '--name', name], { seconds: 600 });
      await apply();
    },
    async reset() {
      await kubectl('delete namespace prod');
      await apply();
    },
    remove: () => kind(tools, ['delete', 'cluster', ...named]),
  };
}
