import { join } from 'node:path';
import { execa } from 'execa';
import getPort from 'get-port';
import type { DrillContext } from '../src/api/app.ts';
import { loadBuiltIn } from '../src/catalogue/built-in.ts';
import { engine, kind } from '../src/cluster/engine.ts';
import { admissionPolicySettings } from '../src/cluster/lifecycle/config.ts';
import { nodeNames } from '../src/cluster/record.ts';
import type { Artifacts } from '../src/cluster/supplies/supply.ts';
import { versionOf } from '../src/cluster/versions.ts';
import { imagesFor } from '../src/drill/plan/images.ts';
import { placeholderLocation, planOf, previewPlan } from '../src/drill/plan/plan.ts';
import { imageNames } from '../src/environment/kind/provider.ts';
import { createsPods } from '../src/kube/kinds.ts';

/** The baseline: the kind and kubectl commands that a user would run, with the same engine, images and manifests. */
export async function plainScript(artifacts: Artifacts, folder: string, name: string, id: string) {
  const { tools, plainNodeImage, images, etcdTag, corefile, kubernetes } = artifacts;
  const kubeconfig = join(folder, 'kubeconfig');
  const kubectl = (args: string, input = '') =>
    execa(tools.kubectl, ['--kubeconfig', kubeconfig, '--cache-dir', folder, ...args.split(' ')], { input });
  const [scenario] = await loadBuiltIn([id]);
  if (!scenario) throw new Error(`The benchmark needs the scenario ${id}.`);
  const nodes = nodeNames({ cluster: name }, scenario.nodes);
  const location = { ...placeholderLocation, images: imageNames({ images }), kubernetes, nodes };
  const { objects, app, params } = planOf(scenario, 0, location);
  // A pod that starts before its ConfigMap exists waits ten seconds, which would make the script look slow.
  const items = [...objects.filter((object) => !createsPods(object)), ...objects.filter(createsPods)];
  const { namespace } = params;
  const archives: string[] = [];
  for (const role of imagesFor(previewPlan(scenario, 0)).roles.filter((each) => each !== 'toolbox'))
    archives.push(await images[role].archive());
  const node = (script: string, on = nodes[0] ?? '') => engine(tools, ['exec', on, 'sh', '-ec', script]);
  const config = {
    apiVersion: 'kind.x-k8s.io/v1alpha4',
    kind: 'Cluster',
    ...admissionPolicySettings(versionOf(kubernetes)),
    nodes: [
      {
        role: 'control-plane',
        extraPortMappings: [{ containerPort: 30_000, hostPort: await getPort(), listenAddress: '127.0.0.1' }],
      },
      ...nodes.slice(1).map(() => ({ role: 'worker' })),
    ],
    kubeadmConfigPatches: etcdTag
      ? [JSON.stringify({ kind: 'ClusterConfiguration', etcd: { local: { imageTag: etcdTag } } })]
      : [],
  };
  const apply = async () => {
    await kubectl(`create namespace ${namespace}`);
    await app.prepare?.({ ...params, node } as DrillContext);
    await kubectl(`apply -n ${namespace} -f -`, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    await kubectl(`wait -n ${namespace} --for condition=Available deployments --all --timeout 180s`);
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
      await kubectl(`delete namespace ${namespace}`);
      await apply();
    },
    remove: () => kind(tools, ['delete', 'cluster', ...named]),
  };
}
