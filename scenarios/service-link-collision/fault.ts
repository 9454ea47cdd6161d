import { commandsFor, type FaultMaker, lines, liveEnvironment, liveTemplate, resolveTarget } from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { requireRole } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const { kind, name } = resolveTarget(app);
  const { kubectl, pods, apply, patchPod, setEnv, restart, awaitRollout } = commandsFor(params, app);
  const [other, port] = params.draw.pick<[string, number]>('service', [
    ['statsd', 8125],
    ['redis', 6379],
    ['smtp', 25],
  ]);
  const variable = `${other.toUpperCase()}_PORT`;
  const theirs = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: other, labels: { team: 'platform' } },
    spec: { selector: { app: other }, ports: [{ port }] },
  };
  const withoutIt = lines(`${kubectl} delete service ${other}`, restart(), awaitRollout());

  return {
    id: 'service-link-collision',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /service ?link|collision|variable/i,

    breakManifests: (manifests) => manifests.add(theirs),
    async present(context) {
      const [found, template, env] = await Promise.all([
        context.kube.get('Service', other),
        liveTemplate(context),
        liveEnvironment(context),
      ]);
      return found !== undefined && template?.spec.enableServiceLinks !== false && env[variable] === undefined;
    },
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'The container exits as it starts. Its log says why.',
        run: `${kubectl} logs ${pods} --tail 2`,
        shows: new RegExp(`${variable} must be a number`),
      },
      {
        text: `Nothing in the pod sets ${variable}. The kubelet does: for each Service in the namespace it adds NAME_PORT=tcp://ADDRESS:PORT to every new container. Another team has added a Service called ${other}.`,
        run: `${kubectl} get services --show-labels`,
        shows: new RegExp(`^${other} `, 'm'),
      },
    ],

    fixes: [
      {
        title: 'Turn service links off for the pod',
        run: patchPod({ enableServiceLinks: false }),
        tradeoff: 'No future Service can do this again. Only an app that reads those variables would miss them.',
      },
      {
        title: 'Set the variable yourself',
        run: setEnv(`${variable}=${port}`),
        tradeoff: "The pod's own value wins, but for this one name only.",
      },
    ],
    shortcuts: [
      {
        title: 'create the Service after the pods',
        run: lines(withoutIt, apply(theirs)),
        verdict: 'workaround',
        caughtBy: 'cause',
        fragile: true,
      },
      { title: "delete the other team's Service", run: withoutIt, verdict: 'workaround', caughtBy: 'kept' },
    ],

    lesson: {
      cause: `A Service named ${other} made the kubelet set ${variable}=tcp://… in the app's containers, over the app's own default.`,
      blindSpot:
        'The variable is in no manifest and not in `describe`. Pods that were already running did not get it, so the outage waited for a restart, long after the change that caused it.',
      prevention: 'Set `enableServiceLinks: false` on every pod, and find Services through DNS.',
    },
  };
};
