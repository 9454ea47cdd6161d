import { commandsFor, type FaultMaker, lines, liveContainer, requires } from 'faultdrill';
import { editConfigMap, liveNginxConfig } from '../_apps/bookshop/nginx.ts';
import { crashLogs, docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { useRecreate } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  requires(app.target.name === 'web', "the bookshop's nginx as the target");
  const { kubectl, workload, pods, patchPod, patchContainer, restart } = commandsFor(params, app);
  const mistake = params.draw.pick('mistake', ['no volume', 'other path', 'read-only mount'] as const);
  const mount = { name: 'tmp', mountPath: '/tmp', readOnly: false };
  const withVolume = (emptyDir: object) =>
    patchPod({ containers: [{ name: 'web', volumeMounts: [mount] }], volumes: [{ name: 'tmp', emptyDir }] });
  const details = {
    'no volume': 'No volume is mounted there.',
    'other path': 'The volume that was meant for them is mounted at /var/tmp.',
    'read-only mount': 'A volume is mounted there, but that mount is read-only too.',
  };

  return {
    id: 'read-only-root',
    hop: 'storage',
    culprits: [{ kind: 'Deployment', name: 'web' }],
    repairs: [{ kind: 'ConfigMap', name: 'web-nginx' }],
    spoilers: /read-only|temporary/i,

    prepareManifests: useRecreate,
    breakManifests(manifests) {
      const [container, { spec }] = [manifests.container(), manifests.template()];
      const others = container.volumeMounts?.filter(({ name }) => name !== 'tmp') ?? [];
      const changed = mistake === 'other path' ? { name: 'tmp', mountPath: '/var/tmp' } : { ...mount, readOnly: true };
      container.volumeMounts = mistake === 'no volume' ? others : [...others, changed];
      if (mistake === 'no volume') spec.volumes = spec.volumes?.filter(({ name }) => name !== 'tmp');
    },
    async present(context) {
      const [container, config] = await Promise.all([liveContainer(context), liveNginxConfig(context)]);
      const isWritable = container?.volumeMounts?.some(
        ({ mountPath, readOnly }) => /^\/tmp\/?$/.test(mountPath) && !readOnly,
      );
      const isReadOnly = container?.securityContext?.readOnlyRootFilesystem === true;
      return /pid \/tmp\/nginx/.test(config) && isReadOnly && !isWritable;
    },
    symptom: 'nginx exited as soon as it started',
    symptoms: noEndpoints,

    hints: [
      {
        text: 'nginx is the only way into the shop, and its pod keeps exiting. Its last words name a system call and a path.',
        run: lines(`${kubectl} get pods ${pods}`, crashLogs(params, pods)),
        shows: /Read-only file system/,
      },
      {
        text: '"Read-only file system" is not about the owner or the mode of a folder. Compare the path in the log with what the container mounts, and with its security context.',
        run: `${kubectl} get ${workload} -o yaml | grep -A 7 -E '^ {8}(securityContext|volumeMounts):'`,
        shows: /readOnlyRootFilesystem: true/,
      },
      {
        text: `The root filesystem is read-only, which the audit asks for. nginx must write its pid and its temporary files under /tmp. ${details[mistake]} It needs one writable volume, and nothing more.`,
      },
    ],

    fixes: [
      {
        title: 'Mount a writable emptyDir at /tmp',
        run: withVolume({}),
        tradeoff: 'The rest of the filesystem stays read-only, and the files go away with the pod.',
      },
      {
        title: 'Mount a small volume in memory there',
        run: withVolume({ medium: 'Memory', sizeLimit: '16Mi' }),
        tradeoff: "Nothing is written to the node's disk, but large uploads now count against the memory limit.",
      },
      ...(mistake === 'other path'
        ? [
            {
              title: 'Tell nginx to use the volume where it is',
              run: lines(editConfigMap(params, 'web-nginx', 's# /tmp/# /var/tmp/#'), restart()),
              tradeoff: 'The pod template stays as it was audited.',
            },
          ]
        : []),
    ],
    shortcuts: [
      workaround(
        'make the root filesystem writable',
        patchContainer({
          securityContext: { readOnlyRootFilesystem: false },
          volumeMounts: [{ mountPath: '/tmp', $patch: 'delete' }],
        }),
        'non-root',
      ),
      stillBroken('run as root', patchPod({ securityContext: { runAsUser: 0, runAsNonRoot: false } }), 'endpoints'),
    ],

    lesson: {
      cause: `nginx had a read-only root filesystem, and could not write its temporary files under /tmp. ${details[mistake]}`,
      blindSpot:
        'Policy scanners were satisfied, because they read the manifest and never start the program. Most programs write somewhere, and few say where.',
      prevention:
        'When you turn on readOnlyRootFilesystem, run the container once, and give each path that it writes to an emptyDir.',
      docs: docsAt('tasks/configure-pod-container/security-context'),
    },
  };
};
