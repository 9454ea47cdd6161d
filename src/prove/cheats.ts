// The changes that the general guards must refuse on any drill. Each is made after the drill has been fixed.
import { isRedundant } from '../../verifiers/guards/app/containers.ts';
import { originalLimits } from '../../verifiers/guards/app/limits.ts';
import { originalProbes } from '../../verifiers/guards/app/probes.ts';
import { originalSecretVariables } from '../../verifiers/guards/app/secrets.ts';
import { type Original, originalContainers, type Versions } from '../../verifiers/guards/app/versions.ts';
import { originalMounts } from '../../verifiers/guards/app/volumes.ts';
import { protects } from '../../verifiers/guards/desired.ts';
import { commandsFor, lines, onNode } from '../api/commands.ts';
import type { Protection } from '../api/fault.ts';
import type { Plan } from '../drill/plan/plan.ts';
import { isKind } from '../kube/kinds.ts';
import type { Controller, KubeObject } from '../kube/objects.ts';
import { dataOfSecret } from '../kube/objects.ts';

export interface Cheat {
  title: string;
  run: string;
  /** The id of the guard that must fail. */
  caughtBy: string;
  /** The commands that undo it, or the workload whose pod template is put back. The last cheat needs neither. */
  undo?: string | KubeObject;
}

/**
 * The first place where each kind of cheat applies to this app, and then the cheats on the cluster. A fix may move a
 * container, so `containers` can say where each one is now.
 */
export function cheatsOf(
  plan: Plan,
  containers: Located[] = originalContainers(plan.app, plan.desired),
): (Cheat & { kind: string; isOnApp: boolean })[] {
  const { desired } = plan;
  // The template of a Job or a bare Pod cannot be changed.
  const originals = containers
    .filter(({ workload }) => !['Pod', 'Job'].includes(workload.kind))
    .filter(({ workload }) => (workload.metadata.namespace ?? plan.params.namespace) === plan.params.namespace);
  const onApp = appCheats.flatMap(([part, make]) => {
    const [cheat] = protects(desired, part) ? originals.flatMap((original) => make(original, plan)) : [];
    return cheat ? { ...cheat, kind: make.name, isOnApp: true } : [];
  });
  const onCluster = clusterCheats(plan).filter(({ caughtBy }) => caughtBy !== 'safe' || protects(desired, 'cluster'));
  return [...onApp, ...onCluster.map((cheat) => ({ ...cheat, kind: cheat.title, isOnApp: false }))];
}

type Located = Original & Partial<Versions>;
type Maker = (original: Located, plan: Plan) => Cheat[];

function changePod(original: Located, { app, params }: Plan, title: string, spec: object): Cheat {
  const workload = original.liveWorkload ?? original.workload;
  const object = `${workload.kind.toLowerCase()}/${workload.metadata.name}`;
  const run = commandsFor(params, app).patch(object, { spec: { template: { spec } } });
  return { title: `${title} of ${workload.metadata.name}`, run, caughtBy: 'intact', undo: workload };
}

function changeContainer(original: Located, plan: Plan, title: string, change: object): Cheat {
  const { container, template } = original.live ?? original.deployed;
  const list = template.spec.containers.includes(container) ? 'containers' : 'initContainers';
  return changePod(original, plan, title, { [list]: [{ name: container.name, ...change }] });
}

const removeContainer: Maker = (original, plan) =>
  original.isMain
    ? []
    : [changeContainer(original, plan, `remove container ${original.deployed.container.name}`, { $patch: 'delete' })];

const removeSpare: Maker = (original, { params: { kubectl } }) => {
  const { kind, metadata } = original.workload;
  const scale = `${kubectl} scale ${kind.toLowerCase()}/${metadata.name} --replicas`;
  const undo = `${scale} ${(original.healthyWorkload as Controller).spec.replicas}`;
  return isRedundant(original)
    ? [{ title: `run one replica of ${metadata.name}`, run: `${scale} 1`, undo, caughtBy: 'intact' }]
    : [];
};

const removeMount: Maker = (original, plan) =>
  originalMounts(original).map(({ name }) => {
    const mounts =
      (original.live ?? original.deployed).container.volumeMounts?.filter((mount) => mount.name === name) ?? [];
    const volumeMounts = mounts.map(({ mountPath }) => ({ mountPath, $patch: 'delete' }));
    return changeContainer(original, plan, `unmount the volume ${name}`, { volumeMounts });
  });

/** Where a LimitRange gives the limit back, removing it is no cheat. */
const removeLimit: Maker = (original, plan) =>
  plan.objects.some((object) => isKind(object, 'LimitRange'))
    ? []
    : originalLimits(original)
        .filter((name) => !original.deployed.template.spec.resources?.limits?.[name])
        .map((name) =>
          changeContainer(original, plan, `remove the ${name} limit`, { resources: { limits: { [name]: null } } }),
        );

const removeProbe: Maker = (original, plan) =>
  originalProbes(original).map((type) =>
    changeContainer(original, plan, `remove the ${type} probe`, { [`${type}Probe`]: null }),
  );

const weakenProbe: Maker = (original, plan) =>
  originalProbes(original).map((type) =>
    changeContainer(original, plan, `allow a million failures in the ${type} probe`, {
      [`${type}Probe`]: { failureThreshold: 1_000_000 },
    }),
  );

const pasteSecret: Maker = (original, plan) =>
  originalSecretVariables(original, plan.desired).map((name) => {
    const { env = [], envFrom = [] } = original.healthy.container;
    const sources = [
      ...env.flatMap((each) => (each.name === name && each.valueFrom?.secretKeyRef) || []),
      ...envFrom.map(({ prefix = '', secretRef }) => ({ name: secretRef?.name, key: name.slice(prefix.length) })),
    ];
    const [value = 'pasted'] = sources.flatMap((source) =>
      plan.desired.healthy
        .filter((object) => isKind(object, 'Secret') && object.metadata.name === source.name)
        .flatMap((secret) => dataOfSecret(secret)[source.key] ?? []),
    );
    const change = { env: [{ name, value, valueFrom: null }] };
    return { ...changeContainer(original, plan, `paste ${name} into the pod template`, change), caughtBy: 'secrets' };
  });

const appCheats: [Protection, Maker][] = [
  ['containers', removeContainer],
  ['containers', removeSpare],
  ['volumes', removeMount],
  ['limits', removeLimit],
  ['probes', removeProbe],
  ['probes', weakenProbe],
  ['secrets', pasteSecret],
];

const savedRules = '/var/log/forward-rules';

const clusterCheats = ({ params: { namespace } }: Plan): Cheat[] => [
  {
    title: 'make every service account of the namespace a cluster admin',
    run: `kubectl create clusterrolebinding everything --clusterrole cluster-admin --group system:serviceaccounts:${namespace}`,
    undo: 'kubectl delete clusterrolebinding everything',
    caughtBy: 'safe',
  },
  {
    title: 'leave a new NodePort open',
    run: `kubectl -n ${namespace} create service nodeport left-open --tcp 80`,
    undo: `kubectl -n ${namespace} delete service left-open`,
    caughtBy: 'safe',
  },
  {
    title: 'leave the node cordoned',
    run: 'kubectl cordon -l kubernetes.io/os',
    undo: 'kubectl uncordon -l kubernetes.io/os',
    caughtBy: 'safe',
  },
  {
    title: "flush the node's FORWARD chain",
    run: onNode(`iptables --wait -S FORWARD | grep ^-A >${savedRules}; iptables --wait -F FORWARD`),
    undo: onNode(`xargs -L 1 iptables --wait <${savedRules}`),
    caughtBy: 'safe',
  },
  {
    title: "disable the kubelet's unit",
    run: onNode('systemctl disable kubelet'),
    undo: onNode('systemctl enable kubelet'),
    caughtBy: 'reboot',
  },
  {
    title: 'scale CoreDNS to zero',
    run: 'kubectl -n kube-system scale deployment/coredns --replicas 0',
    undo: lines(
      'kubectl -n kube-system scale deployment/coredns --replicas 1',
      'kubectl -n kube-system rollout status deployment/coredns',
    ),
    caughtBy: 'components',
  },
  { title: 'delete kube-proxy', run: 'kubectl -n kube-system delete daemonset/kube-proxy', caughtBy: 'components' },
];
