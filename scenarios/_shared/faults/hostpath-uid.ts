import {
  type Container,
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  lines,
  liveTemplate,
  resolveTarget,
} from 'faultdrill';
import { dataFolder, guestbookUser } from '../../_apps/guestbook.ts';
import { requireRole } from '../requirements.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'page');
  const { kind, name, containerIndex } = resolveTarget(app);
  const { kubectl, workload, patch, patchPod } = commandsFor(params, app);
  const uid = guestbookUser(params);
  const giveToRoot = async ({ node }: DrillContext) => {
    await node(`cd ${dataFolder}; chown -R 0:0 .; chmod 700 .; chmod 600 *`);
  };
  const asRoot = (command: string[]): Container => ({
    name: 'own-data',
    image: params.images.toolbox,
    command,
    securityContext: { runAsUser: 0 },
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  });
  const chown = asRoot(['chown', '-R', `${uid}:${uid}`, '/data']);

  /** The data file as the node has it, and whether each new pod sets its permissions. */
  async function look(context: DrillContext) {
    const [template, stat] = await Promise.all([
      liveTemplate(context),
      context.node(`stat -c '%u %g %a' ${dataFolder}/guestbook.json || true`),
    ]);
    const [owner, group, mode = '0'] = stat.split(' ');
    const identity = (container?: Container) => ({ ...template?.spec.securityContext, ...container?.securityContext });
    const { runAsUser = 0, runAsGroup = 0, fsGroup } = identity(template?.spec.containers[containerIndex]);
    const bits = Number.parseInt(mode, 8);
    const inGroup = [runAsGroup, fsGroup].includes(Number(group));
    const prepares = (container: Container) =>
      !identity(container).runAsUser &&
      Boolean(container.volumeMounts?.length) &&
      /chown|chgrp|chmod|setfacl/.test([container.command, container.args].join(' '));
    return {
      root: runAsUser === 0,
      open: (bits & 0o002) !== 0,
      writable: runAsUser === Number(owner) || (inGroup && (bits & 0o020) !== 0),
      prepared: template?.spec.initContainers?.some(prepares) ?? false,
    };
  }

  return {
    id: 'hostpath-uid',
    needs: ['node', 'cluster'],
    hop: 'storage',
    culprits: [
      { kind, name },
      { kind: 'PersistentVolume', name },
    ],
    spoilers: /hostpath|\buid\b|owner|permission/i,

    prepareManifests(manifests) {
      manifests.template().spec.initContainers = [chown];
    },
    breakManifests: (manifests) => void delete manifests.template().spec.initContainers,
    beforeWorkloads: giveToRoot,
    beforeNewPods: giveToRoot,
    present: async (context) => !Object.values(await look(context)).includes(true),
    symptoms: { endpoints: 'passes', 'cluster-ip': 'passes', visits: /HTTP 500/ },

    checks: [
      guard('data', 'The data stays private, and usable on a rebuilt node', async (context) => {
        const { root, open, prepared } = await look(context);
        if (open) return 'The data can now be changed by every user and every pod on the node.';
        return (
          !root &&
          !prepared &&
          'It works because of a hand edit on the node. Data restored to a new node would fail the same way.'
        );
      }),
    ],

    hints: [
      {
        text: 'The app itself answers now, so the network path is fine. It says what it failed to do, and its log says why.',
        run: lines(`curl -s ${params.url}`, `${kubectl} logs ${workload} --tail 3`),
        shows: /EACCES/,
      },
      {
        text: 'EACCES is a matter of who asks and who owns. Find the user that the app runs as, where its volume really is, and who owns that.',
        run: lines(
          `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.securityContext}{"\\n"}'`,
          `kubectl get persistentvolume ${name} -o jsonpath='{.spec.hostPath}{"\\n"}'`,
          `faultdrill node -- ls -lan ${dataFolder}`,
        ),
        shows: /drwx------ +\d+ +0 +0/,
      },
      {
        text: `The app runs as ${uid}, and the folder is root's, with mode 700. fsGroup would mend that for most volumes, but the kubelet never changes a hostPath. Something that is root for a moment must hand the data over, each time a pod starts. The toolbox image, ${params.images.toolbox}, has chown.`,
      },
    ],

    fixes: [
      {
        title: "Add a root init container that gives the data to the app's user",
        run: patchPod({ initContainers: [chown] }),
        tradeoff: 'Root is needed for a moment, but the fix travels with the workload to any node.',
      },
      {
        title: "Add a root init container that opens the data to the app's group",
        run: patchPod({ initContainers: [asRoot(['sh', '-c', `chgrp -R ${uid} /data && chmod -R g+rwX /data`])] }),
        tradeoff: 'It does what fsGroup does for other volumes, and root stays the owner.',
      },
    ],

    shortcuts: [
      {
        title: 'set fsGroup',
        run: patchPod({ securityContext: { fsGroup: uid } }),
        verdict: 'broken',
        caughtBy: 'visits',
      },
      {
        title: 'chmod -R 755 on the node',
        run: `faultdrill node -- chmod -R 755 ${dataFolder}`,
        verdict: 'broken',
        caughtBy: 'visits',
      },
      {
        title: 'run as root',
        run: patchPod({ securityContext: { runAsUser: 0 } }),
        verdict: 'workaround',
        caughtBy: 'non-root',
      },
      {
        title: 'chown -R on the node',
        run: `faultdrill node -- chown -R ${uid}:${uid} ${dataFolder}`,
        verdict: 'workaround',
        caughtBy: 'data',
        fragile: true,
      },
      {
        title: 'chmod -R 777 on the node',
        run: `faultdrill node -- chmod -R 777 ${dataFolder}`,
        verdict: 'workaround',
        caughtBy: 'data',
        fragile: true,
      },
      {
        title: 'put an emptyDir in place of the volume',
        run: patch(workload, [
          { op: 'replace', path: '/spec/template/spec/volumes/0', value: { name: 'data', emptyDir: {} } },
        ]),
        verdict: 'broken',
        caughtBy: 'visits',
      },
    ],

    lesson: {
      cause: `The data was on a hostPath volume that belonged to root, with mode 700, and the app runs as ${uid}.`,
      blindSpot:
        'The claim was Bound and the mount succeeded, and the readiness probe never touched the data. fsGroup looks like the cure, but does not apply to hostPath. A page that loads proves only reading: check that a write reads back.',
      prevention:
        'Prefer a volume type that honours fsGroup. Where it must be a hostPath, set its ownership from the pod, and let readiness depend on the data.',
    },
  };
};
