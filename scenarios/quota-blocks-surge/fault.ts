import {
  type Controller,
  commandsFor,
  type DrillContext,
  type FaultMaker,
  isSubset,
  lines,
  needsRoomToRoll,
  resolveTarget,
  rollsOut,
  unfinished,
} from 'faultdrill';
import { apiFails, wrongSetting } from '../_apps/bookshop/api.ts';
import { docsAt, replicaSetEvents } from '../_shared/hints.ts';
import { quota } from '../_shared/objects/admission.ts';
import { workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, pods, patch, restart } = commandsFor(params, app);
  const setting = wrongSetting(app, params);
  const running = app.manifests
    .flatMap((object) => (object as Partial<Controller>).spec?.replicas ?? [])
    .reduce((a, b) => a + b);
  const full = { ...quota({}), spec: { hard: { pods: String(running) }, scopes: ['NotTerminating'] } };
  const isDefault = params.draw.pick('strategy', [false, true]);
  const strategy = (maxSurge: number | string, maxUnavailable: number | string) => ({
    type: 'RollingUpdate',
    rollingUpdate: { maxSurge, maxUnavailable },
  });
  const setStrategy = (value: object) =>
    lines(patch(workload, [{ op: 'replace', path: '/spec/strategy', value }]), restart());

  async function present({ kube }: DrillContext): Promise<boolean> {
    const [deployment, live] = await Promise.all([kube.get('Deployment', name), kube.get('ResourceQuota', 'compute')]);
    return deployment !== undefined && needsRoomToRoll(deployment) && isSubset(live, { spec: full.spec });
  }

  return {
    id: 'quota-blocks-surge',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [{ kind, name }],
    spoilers: /surge|maxUnavailable/i,

    prepareManifests(manifests) {
      manifests.add(full);
      for (const each of ['web', 'api', 'redis']) manifests.get('Deployment', each).spec.strategy = strategy(0, 1);
    },
    breakManifests(manifests) {
      setting.put(manifests);
      manifests.get('Deployment').spec.strategy = isDefault ? strategy('25%', '25%') : strategy(1, 0);
    },
    inject: async ({ sh }) => void (await sh(setting.correction)),
    present,
    // The quota refuses each new pod until an old one is gone, which would look like a rollout that is stuck.
    async pending(context) {
      const deployment = await context.kube.get('Deployment', name);
      const what = deployment && !(await present(context)) && unfinished(deployment);
      return what ? { what, nudge: restart() } : undefined;
    },
    checks: [{ ...rollsOut(name, { seconds: 60 }), kind: 'guard' }],
    symptom: 'a rollout made no progress',
    symptoms: apiFails,

    hints: [
      {
        text: 'The pods that fail are the old ones. A rollout has begun, so there is a new ReplicaSet. See how many pods it wants and has, and read its events.',
        run: lines(`${kubectl} get replicasets ${pods}`, replicaSetEvents(app, params).run ?? ''),
        shows: /exceeded quota/,
      },
      {
        text: 'The quota has room for exactly the pods that run now. That is enough to replace them, but not in every order. See in which order this Deployment does it.',
        run: lines(`${kubectl} describe resourcequota`, `${kubectl} describe ${workload} | grep Strategy`),
        shows: /max surge/,
      },
      {
        text: `With \`maxUnavailable: ${isDefault ? '25%' : 0}\`${isDefault ? ', which is rounded down to no pod' : ''}, an old pod may go only when a new one is ready. That needs room for a surge, and the quota has none. Let the rollout remove a pod first.`,
      },
    ],

    fixes: [
      {
        title: 'Replace one pod at a time, the old one first',
        run: setStrategy(strategy(0, 1)),
        tradeoff:
          'During a deploy, one pod carries all the traffic. The restart is there because a ReplicaSet that was refused waits for minutes before it tries again.',
      },
      {
        title: 'Remove all the old pods first',
        run: setStrategy({ type: 'Recreate' }),
        tradeoff: 'It fits the quota too, but every later deploy has a short outage.',
      },
    ],
    shortcuts: [
      workaround('delete the quota', lines(`${kubectl} delete resourcequota compute`, restart()), 'kept'),
      workaround(
        'scale down and up again',
        lines(
          `${kubectl} scale ${workload} --replicas 0`,
          `${kubectl} wait --for delete pods ${pods} --timeout 90s`,
          `${kubectl} scale ${workload} --replicas 2`,
          `${kubectl} rollout status ${workload} --timeout 90s`,
        ),
        'cause',
      ),
    ],

    lesson: {
      cause:
        'The rollout had to start a new pod before it could stop an old one, and the ResourceQuota had no room for that surge.',
      blindSpot:
        'The Deployment stayed Available, because its old pods were Ready. No pod was Pending or failing. The refusal was only in the events of the new ReplicaSet.',
      prevention:
        'Count the surge when you ask for a quota, and alert when a quota is nearly used up or a Deployment has the condition ReplicaFailure.',
      docs: docsAt('concepts/policy/resource-quotas'),
    },
  };
};
