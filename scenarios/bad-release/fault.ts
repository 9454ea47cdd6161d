import { commandsFor, type FaultMaker, liveContainer, requires, resolveTarget } from 'faultdrill';
import { apiRepository, releasesOf } from '../_apps/bookshop/registry.ts';
import { docsAt } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, pods, setEnv } = commandsFor(params, app);
  const [, good, bad] = releasesOf(params);
  requires(
    healthyManifests(app).container().image === `${apiRepository}:${good}`,
    'a target whose image comes from the registry',
  );
  const isInList = params.draw.pick('bug', [0, 1]) === 0;

  return {
    id: 'bad-release',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /roll(ing)? back|\bbug\b/i,

    change: { subject: `Release ${bad}, with gift wrapping` },
    breakManifests(manifests) {
      manifests.container().image = `${apiRepository}:${bad}`;
    },
    present: async (context) => (await liveContainer(context))?.image === `${apiRepository}:${bad}`,
    symptom: 'requests failed with HTTP 500',
    symptoms: isInList
      ? { 'node-port': ['HTTP 500'], order: 'passes' }
      : { order: ['HTTP 500'], 'node-port': 'passes' },
    fixedBy: ['undo'],

    hints: [
      {
        text: `${isInList ? 'The list of orders' : 'Placing an order'} fails with HTTP 500. nginx would answer 502 if it could not reach the API, so the API itself gives this answer. Read its log.`,
        run: `${kubectl} logs ${pods} --tail 5`,
        shows: /Cannot read properties of undefined/,
      },
      {
        text: 'That is an error in the code, and you cannot correct the code from here. Ask what changed just before the errors began. A Deployment keeps a history.',
        run: `${kubectl} rollout history ${workload}`,
        shows: new RegExp(bad),
      },
      {
        text: `Release ${bad} has a bug that its readiness probe does not touch, so the rollout replaced every pod of ${good}. The old ReplicaSet is still there, with no pods. Rolling back is the right answer.`,
        run: `${kubectl} get replicasets ${pods} -o wide`,
        shows: new RegExp(good),
      },
    ],

    fixes: [
      {
        title: 'Roll back to the previous revision',
        run: `${kubectl} rollout undo ${workload}`,
        tradeoff:
          'It brings back the whole pod template. If a pipeline deploys this app, revert the change there too, or its next run undoes the rollback.',
      },
      {
        title: 'Deploy the previous image',
        run: `${kubectl} set image ${workload} ${name}=${apiRepository}:${good}`,
        tradeoff: 'It keeps any other change to the template, which the old release may not understand.',
      },
    ],
    shortcuts: [
      stillBroken(
        'scale the old ReplicaSet up by hand',
        `${kubectl} scale --replicas 2 $(${kubectl} get replicasets ${pods} -o wide | awk '/:${good} / { print "replicaset/" $1 }')`,
        isInList ? 'node-port' : 'order',
      ),
      workaround('make the new release claim to be another build', setEnv('BUILD_ID=other'), 'cause'),
    ],

    lesson: {
      cause: `Release ${bad} of the API had a bug in ${isInList ? 'the list of orders' : 'placing an order'}. The cluster did exactly what it was asked to do.`,
      blindSpot: 'The readiness probe asks /healthz, which worked. So the rollout succeeded, and every pod was green.',
      prevention:
        'After each deploy, send a real request, and let the pipeline roll back if it fails. Roll back first, and look for the bug afterwards.',
      docs: docsAt('concepts/workloads/controllers/deployment'),
    },
  };
};
