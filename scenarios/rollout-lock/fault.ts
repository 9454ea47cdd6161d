import {
  commandsFor,
  type FaultMaker,
  guard,
  lines,
  liveEnvironment,
  needsRoomToRoll,
  nodesOf,
  resolveTarget,
  rollsOut,
} from 'faultdrill';
import { apiFails, wrongSetting } from '../_apps/bookshop/api.ts';
import { claimWith } from '../_apps/bookshop/database.ts';
import { createFolder, localVolume } from '../_apps/bookshop/volumes.ts';
import { crashLogs, docsAt } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, pods, patch, patchPod, setEnv, restart } = commandsFor(params, app);
  const setting = wrongSetting(app, params);
  const folder = params.draw.pick('folder', ['/var/lib/index', '/data', '/srv/search']);
  const [node] = nodesOf(params).workers;
  const setStrategy = (value: object) =>
    lines(patch(workload, [{ op: 'replace', path: '/spec/strategy', value }]), restart());
  const oldest = `$(${kubectl} get replicasets ${pods} --sort-by .metadata.creationTimestamp -o name | head -n 1)`;

  return {
    id: 'rollout-lock',
    needs: ['node', 'cluster'],
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /\block\b|Recreate/i,

    prepareManifests(manifests) {
      const claim = {
        ...claimWith(app, { volumeName: 'disk-2' }),
        metadata: { name: 'index', labels: { team: app.team } },
      };
      const volume = localVolume('disk-2', node);
      // The database's claim must not get this volume.
      Object.assign(volume.spec as object, { claimRef: { namespace: params.namespace, name: 'index' } });
      manifests.add(volume, claim);
      Object.assign(manifests.get('Deployment').spec, { replicas: 1, strategy: { type: 'Recreate' } });
      manifests.template().spec.volumes = [{ name: 'index', persistentVolumeClaim: { claimName: 'index' } }];
      manifests.container().volumeMounts = [{ name: 'index', mountPath: folder }];
      manifests.setEnv({ INDEX_DIR: folder });
    },
    prepareCluster: async (context) => void (await context.node(createFolder('disk-2', 1000), node)),
    breakManifests(manifests) {
      setting.put(manifests);
      delete manifests.get('Deployment').spec.strategy;
    },
    // The new version starts more slowly, so the old one also gets the lock when both pods are deleted.
    inject: async ({ sh }) => void (await sh(`${setting.correction} WARM_UP_SECONDS=2`)),
    async present({ kube }) {
      const deployment = await kube.get('Deployment', name);
      return deployment !== undefined && needsRoomToRoll(deployment);
    },
    checks: [
      guard(
        'index',
        'The API still keeps its index on its volume',
        async (context) =>
          (await liveEnvironment(context)).INDEX_DIR !== folder && `The API no longer uses the index in ${folder}.`,
      ),
      { ...rollsOut(name, { seconds: 45 }), kind: 'guard' },
    ],
    symptom: 'the new pod crashed while the old one ran',
    symptoms: apiFails,

    hints: [
      {
        text: `There are two ${name} pods, although the Deployment wants one. The old one serves the errors. Read why the new one ends.`,
        run: lines(`${kubectl} get pods ${pods}`, crashLogs(params, `${pods} --prefix --tail 3`)),
        shows: /loading the catalog/,
      },
      {
        text: `The new pod cannot lock a file in ${folder}. See what that folder is, and who else has it. ReadWriteOnce allows one node, and any number of pods on it.`,
        run: `${kubectl} describe persistentvolumeclaim index | grep -E -A 1 'Access Modes|Used By'`,
        shows: /Used By/,
      },
      {
        text: 'A rolling update stops the old pod when the new one is ready. The new one cannot be ready until the old one has stopped and given up the lock. Such an app needs a strategy that stops the old pod first.',
        run: `${kubectl} describe ${workload} | grep Strategy`,
        shows: /RollingUpdate/,
      },
    ],

    fixes: [
      {
        title: 'Use the Recreate strategy',
        run: setStrategy({ type: 'Recreate' }),
        tradeoff:
          'The new pod is created only when the old one is gone. Each deploy has a short outage, which one lock makes unavoidable.',
      },
      {
        title: 'Roll with no surge',
        run: setStrategy({ type: 'RollingUpdate', rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }),
        tradeoff:
          'The new pod starts while the old one is still stopping. That works here only because the app waits a few seconds for its lock.',
      },
    ],
    shortcuts: [
      workaround(
        'stop the old pod by hand',
        lines(`${kubectl} scale ${oldest} --replicas 0`, `${kubectl} delete pods ${pods}`),
        'cause',
      ),
      workaround(
        'give each pod an empty folder',
        patchPod({ volumes: [{ name: 'index', persistentVolumeClaim: null, emptyDir: {} }] }),
        'intact',
      ),
      workaround('run without the index', setEnv('INDEX_DIR-'), 'index'),
    ],

    lesson: {
      cause:
        'The API holds an exclusive lock on its volume, and its Deployment used a rolling update. The old pod and the new pod each waited for the other.',
      blindSpot:
        'The first deploy had no old pod, so it worked. So does every test that installs the app and never upgrades it.',
      prevention:
        'Give an app that owns a volume the Recreate strategy, or run it as a StatefulSet. Test an upgrade, and not only an install.',
      docs: docsAt('tasks/run-application/run-single-instance-stateful-application'),
    },
  };
};
