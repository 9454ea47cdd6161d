import {
  type Container,
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  isSubset,
  type KubeObject,
  lines,
  liveTemplate,
  resolveTarget,
} from 'faultdrill';
import { dataFolder, guestbookUser } from '../_apps/guestbook.ts';
import { docsAt } from '../_shared/hints.ts';
import { requireRole } from '../_shared/requirements.ts';
import { fragileWorkaround, stillBroken, workaround } from '../_shared/shortcuts.ts';

/** The app's claim and its volume, as a `local` one. */
function asLocal(manifests: KubeObject[]): KubeObject[] {
  const anyNode = { matchExpressions: [{ key: 'kubernetes.io/os', operator: 'Exists' }] };
  const local = {
    hostPath: undefined,
    local: { path: dataFolder },
    nodeAffinity: { required: { nodeSelectorTerms: [anyNode] } },
  };
  return manifests
    .filter(({ kind }) => kind.startsWith('PersistentVolume'))
    .map((object) =>
      object.kind === 'PersistentVolume' ? { ...object, spec: { ...(object.spec as object), ...local } } : object,
    );
}

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'page');
  const { kind, name, containerIndex } = resolveTarget(app);
  const { kubectl, workload, apply, patch, patchPod } = commandsFor(params, app);
  const uid = guestbookUser(params);
  const chownToRoot = async ({ node }: DrillContext) => {
    await node(`cd ${dataFolder}; chown -R 0:0 .; chmod 700 .; chmod 600 *`);
  };
  const rootContainer = (command: string[]): Container => ({
    name: 'own-data',
    image: params.images.toolbox,
    command,
    securityContext: { runAsUser: 0 },
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  });
  const chown = rootContainer(['chown', '-R', `${uid}:${uid}`, '/data']);

  /** Says who can read and write the app's data file, and why. */
  async function inspectAccess(context: DrillContext) {
    const [template, volumes, stat] = await Promise.all([
      liveTemplate(context),
      context.kube.list('PersistentVolume'),
      context.node(`echo $(stat -c '%u %g %a' ${dataFolder}/guestbook.json)`),
    ]);
    const [owner, group, mode = '0'] = stat.split(' ');
    const identity = (container?: Container) => ({ ...template?.spec.securityContext, ...container?.securityContext });
    const { runAsUser = 0, runAsGroup = 0, fsGroup } = identity(template?.spec.containers[containerIndex]);
    const bits = Number.parseInt(mode, 8);
    const inGroup = [runAsGroup, fsGroup].includes(Number(group));
    const setsPermissions = (container: Container) =>
      !identity(container).runAsUser &&
      Boolean(container.volumeMounts?.length) &&
      /chown|chgrp|chmod|setfacl/.test([container.command, container.args].join(' '));
    const replacesData = ({ command, args }: Container) =>
      /(>|\b(cp|mv|rm|tee)\b[^;&|]*)\s*\S*guestbook\.json/.test([command, args].flat().join(' '));
    // The kubelet gives a `local` volume to the pod's fsGroup.
    const claims = template?.spec.volumes?.map(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName);
    const isLocal = volumes.some(({ spec }) =>
      claims?.some((name) => name && isSubset(spec, { local: {}, claimRef: { name } })),
    );
    return {
      replacedAtStart: template?.spec.initContainers?.some(replacesData) ?? false,
      runsAsRoot: runAsUser === 0,
      worldWritable: (bits & 0o002) !== 0,
      writableByApp: runAsUser === Number(owner) || (inGroup && (bits & 0o020) !== 0),
      setAtStart: (isLocal && fsGroup !== undefined) || (template?.spec.initContainers?.some(setsPermissions) ?? false),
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
    beforeWorkloads: chownToRoot,
    // As on a new node, no pod has the volume yet. The kubelet applies fsGroup only then.
    async withNewPods(context, replace) {
      const scale = (replicas: number) => context.sh(`${kubectl} scale ${workload} --replicas ${replicas}`);
      await scale(0);
      await replace();
      await chownToRoot(context);
      await scale(1);
    },
    async present(context) {
      const { runsAsRoot, worldWritable, writableByApp, setAtStart } = await inspectAccess(context);
      return !(runsAsRoot || worldWritable || writableByApp || setAtStart);
    },
    symptom: 'the page showed an error',
    symptoms: { endpoints: 'passes', 'cluster-ip': 'passes', visits: ['HTTP 500'] },

    checks: [
      guard('data', 'The fix would work on a new node', async (context) => {
        const { runsAsRoot, replacedAtStart, setAtStart } = await inspectAccess(context);
        if (replacedAtStart)
          return 'An init container replaces the data file, so each new pod would lose the newer entries.';
        return (
          !runsAsRoot &&
          !setAtStart &&
          'This fix relies on a manual change on the node. If the data were restored to a new node, the app would fail again. Each new pod must get its access by itself.'
        );
      }),
    ],

    hints: [
      {
        text: "The error page comes from the app itself, so the network path works. The page says what failed, and the app's log says why.",
        run: lines(`curl -s ${params.url}`, `${kubectl} logs ${workload} --tail 3`),
        shows: /EACCES/,
      },
      {
        text: 'EACCES means "permission denied": the app\'s user may not access the file. Find out which user the app runs as, where its volume is on the node, and who owns that directory.',
        run: lines(
          `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.securityContext}{"\\n"}'`,
          `kubectl get persistentvolume ${name} -o jsonpath='{.spec.hostPath}{"\\n"}'`,
          `faultdrill node -- ls -lan ${dataFolder}`,
        ),
        shows: /drwx------ +\d+ +0 +0/,
      },
      {
        text: `The app runs as user ${uid}, but the directory belongs to root and has mode 700. For many volume types fsGroup would fix that, but the kubelet never changes the ownership of a hostPath volume. So a container that runs as root must give the app access each time a pod starts, before the app runs. The toolbox image, ${params.images.toolbox}, has chown.`,
      },
    ],

    fixes: [
      {
        title: "Add an init container that runs as root and makes the app's user the owner of the data",
        run: patchPod({ initContainers: [chown] }),
        tradeoff:
          'One container runs as root for a short time, but the fix is part of the workload, so it works on any node.',
      },
      {
        title: "Add an init container that runs as root and gives the app's group access to the data",
        run: patchPod({
          initContainers: [rootContainer(['sh', '-c', `chgrp -R ${uid} /data && chmod -R g+rwX /data`])],
        }),
        tradeoff: 'This is what fsGroup does for other volume types. The data still belongs to root.',
      },
      {
        title: 'Make the volume a `local` one on the same folder, and set fsGroup',
        run: lines(
          `${kubectl} scale ${workload} --replicas 0`,
          `${kubectl} delete persistentvolumeclaim/${name} persistentvolume/${name}`,
          apply(...asLocal(app.manifests)),
          patch(workload, { spec: { replicas: 1, template: { spec: { securityContext: { fsGroup: uid } } } } }),
        ),
        tradeoff:
          'No container runs as root. The app is down while its volume is replaced, and the data stays in the folder.',
      },
    ],

    shortcuts: [
      workaround(
        'let the init container make the data readable by everyone',
        patchPod({ initContainers: [rootContainer(['sh', '-c', `chown -R ${uid} /data; chmod -R a+rX /data`])] }),
        'private',
      ),
      workaround(
        'let the init container restore a copy of the data at each start',
        patchPod({
          initContainers: [
            rootContainer([
              'sh',
              '-c',
              `cd /data; cp -n guestbook.json copy; cat copy >guestbook.json; chown -R ${uid} .`,
            ]),
          ],
        }),
        'data',
      ),
      stillBroken('set fsGroup', patchPod({ securityContext: { fsGroup: uid } }), 'visits'),
      stillBroken('chmod -R 755 on the node', `faultdrill node -- chmod -R 755 ${dataFolder}`, 'visits'),
      workaround('run as root', patchPod({ securityContext: { runAsUser: 0 } }), 'non-root'),
      fragileWorkaround('chown -R on the node', `faultdrill node -- chown -R ${uid}:${uid} ${dataFolder}`, 'data'),
      fragileWorkaround('chmod -R 777 on the node', `faultdrill node -- chmod -R 777 ${dataFolder}`, 'data'),
      stillBroken(
        'replace the volume with an emptyDir',
        patch(workload, [
          { op: 'replace', path: '/spec/template/spec/volumes/0', value: { name: 'data', emptyDir: {} } },
        ]),
        'visits',
      ),
    ],

    lesson: {
      cause: `The data was in a hostPath directory that belonged to root and had mode 700, but the app ran as user ${uid}.`,
      blindSpot:
        'The PersistentVolumeClaim was Bound, the volume was mounted, and the readiness probe did not read the data. fsGroup looks like the fix, but it does not apply to hostPath volumes. A page that loads shows only that the app can read its data, so also check that a write is saved.',
      prevention:
        'Prefer a volume type that supports fsGroup. If you must use hostPath, set the ownership in an init container. Make the readiness probe fail when the app cannot access its data.',
      docs: docsAt('concepts/storage/volumes'),
    },
  };
};
