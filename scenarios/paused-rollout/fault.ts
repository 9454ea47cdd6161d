import { commandsFor, type FaultMaker, lines, resolveTarget } from 'faultdrill';
import { apiFails, wrongSetting } from '../_apps/bookshop/api.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, pods } = commandsFor(params, app);
  const setting = wrongSetting(app, params);

  return {
    id: 'paused-rollout',
    hop: 'pod',
    culprits: [{ kind, name }],
    spoilers: /pause|resume/i,

    breakManifests: setting.put,
    inject: async ({ sh }) => void (await sh(lines(`${kubectl} rollout pause ${workload}`, setting.correction))),
    present: async ({ kube }) => (await kube.get('Deployment', name))?.spec.paused ?? false,
    symptom: 'a correction never reached the pods',
    symptoms: apiFails,

    hints: [
      {
        text: `The Deployment has the right ${setting.name}. See whether the pods have it too, and how old they are.`,
        run: lines(`${kubectl} describe ${workload} | grep ${setting.name}`, setting.inPods),
        shows: new RegExp(setting.wrong),
      },
      {
        text: 'The pods are from before the correction, and no ReplicaSet was made for it. So the rollout has not failed. It has not begun. The conditions of the Deployment say why.',
        run: lines(`${kubectl} get replicasets ${pods}`, `${kubectl} describe ${workload} | grep -A 4 Conditions`),
        shows: /DeploymentPaused/,
      },
      {
        text: 'Someone paused the Deployment, probably to stop the bad release. A paused Deployment accepts changes, and keeps its pods as they are until it is resumed.',
      },
    ],

    fixes: [
      {
        title: 'Resume the rollout',
        run: `${kubectl} rollout resume ${workload}`,
        tradeoff: 'Every change since the pause goes out at once, so read the Deployment first.',
      },
    ],
    shortcuts: [
      workaround(
        'edit the ReplicaSet, and delete the pods',
        lines(
          `${kubectl} set env replicasets ${pods} ${setting.name}=${setting.right}`,
          `${kubectl} delete pods ${pods}`,
        ),
        'cause',
      ),
      stillBroken('deploy the correction again', setting.correction, 'node-port'),
    ],

    lesson: {
      cause: `The Deployment was paused, so the correction of ${setting.name} was stored and never rolled out.`,
      blindSpot:
        'kubectl reported success, and the Deployment was Available. A paused Deployment never passes its progress deadline, and `kubectl apply` leaves `paused` as it is.',
      prevention:
        'End each deploy with `kubectl rollout status` and a timeout, and alert on a Deployment that stays paused.',
      docs: docsAt('concepts/workloads/controllers/deployment'),
    },
  };
};
