import { commandsFor, type DrillContext, type FaultMaker, lines, requires, waitFor, waits } from 'faultdrill';
import { stopsNewPods } from '../_faults/on-node.ts';
import { docsAt } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const manifest = '/etc/kubernetes/manifests/kube-controller-manager.yaml';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = app.target;
  requires(kind === 'Deployment', 'a target that is a Deployment');
  const { kubectl, pods, apply } = commandsFor(params, app);
  const [controller, makes] = params.draw.pick<[string, string]>('controller', [
    ['replicaset', 'pods for each ReplicaSet'],
    ['deployment', 'and scales the ReplicaSets of each Deployment'],
  ]);
  const entry = `-${controller}-controller`;
  const { metadata, spec } = healthyManifests(app).template();
  const barePod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: `${name}-by-hand` }, spec };
  const present = async ({ node }: DrillContext) => (await node(`cat ${manifest} || true`)).includes(`,${entry}`);
  const isRunningWith = async ({ node }: DrillContext) =>
    /^kube-controller-manager/m.test(await node(`ps -ww -o args= -C kube-controller | grep -F -e ${entry} || true`));

  return {
    ...stopsNewPods(app, async (context) => {
      await context.node(`sed -i 's/--controllers=[*]/&,${entry}/' ${manifest}`);
      await waitFor('the new controller manager to start', async () =>
        (await isRunningWith(context)) ? undefined : 'the old one still runs',
      );
    }),
    id: 'disabled-controller',
    culprits: [{ kind: 'Pod', name: 'kube-controller-manager*', namespace: 'kube-system' }],
    spoilers: /controller/i,

    waits: [waits.notWhile(present)],
    present,
    symptom: 'nothing acted on the Deployment',

    hints: [
      {
        text: 'A Deployment leads to a ReplicaSet, and a ReplicaSet to pods. Follow that chain, and find the step at which the wish for pods is lost.',
        run: `${kubectl} get deployments,replicasets,pods ${pods}`,
        shows: /DESIRED/,
      },
      {
        text: 'A step that fails leaves an event, and there is none. So nobody is trying. All these steps are controllers inside one program, kube-controller-manager. It runs, so see how it was started.',
        run: 'kubectl -n kube-system get pods -l component=kube-controller-manager -o yaml | grep -e --controllers || faultdrill node -- pgrep -af controller-manager',
        shows: /--controllers/,
      },
      {
        text: `A minus sign in --controllers switches one off, and ${entry.slice(1)} is the one that creates ${makes}. The flag is in a static pod's manifest on the node.`,
        run: `faultdrill node -- grep -e --controllers ${manifest}`,
        shows: new RegExp(entry),
      },
    ],

    fixes: [
      {
        title: 'Take that entry out of the flag',
        run: `faultdrill node -- sed -i 's/,${entry}//' ${manifest}`,
        tradeoff: 'The controller catches up with everything that was asked for meanwhile, in every namespace.',
      },
    ],
    shortcuts: [
      workaround(
        'create a bare Pod',
        lines(apply(barePod), `${kubectl} wait pod/${name}-by-hand --for condition=Ready --timeout 90s`, 'sleep 5'),
        'lasts',
      ),
      stillBroken(
        "delete the controller manager's pod",
        'kubectl -n kube-system delete pods -l component=kube-controller-manager --wait=false',
        'endpoints',
      ),
    ],

    lesson: {
      cause: `kube-controller-manager was started with ${entry} in its --controllers flag, so nothing created ${makes.replace('and scales', 'or scaled')}.`,
      blindSpot:
        'Every part of the control plane was running and healthy. A controller that is off reports nothing, and the pods that existed did not need it.',
      prevention:
        'Alert when an object has a generation that its status has not observed. After a change to the control plane, create and scale a test Deployment.',
      docs: docsAt('reference/command-line-tools-reference/kube-controller-manager'),
    },
  };
};
