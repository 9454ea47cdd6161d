import { commandsFor, type FaultMaker, lines, liveEnvironment, liveTemplate, resolveTarget } from 'faultdrill';
import { crashLogs, docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { peerService, peers } from '../_shared/objects/neighbours.ts';
import { requireRole } from '../_shared/requirements.ts';
import { fragileWorkaround, workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const { kind, name } = resolveTarget(app);
  const { kubectl, pods, apply, patchPod, setEnv, restart, awaitRollout } = commandsFor(params, app);
  const [other, port] = params.draw.pick<(typeof peers)[number]>('service', peers);
  const variable = `${other.toUpperCase()}_PORT`;
  const otherService = peerService(other, { selector: { app: other }, ports: [{ port }] });
  const restartWithoutService = lines(`${kubectl} delete service ${other}`, restart(), awaitRollout());

  return {
    id: 'service-link-collision',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /service ?link|collision|variable/i,

    breakManifests: (manifests) => manifests.add(otherService),
    async present(context) {
      const [found, template, env] = await Promise.all([
        context.kube.get('Service', other),
        liveTemplate(context),
        liveEnvironment(context),
      ]);
      const givesLinks = (found?.spec.clusterIP || 'None') !== 'None';
      return givesLinks && template?.spec.enableServiceLinks !== false && env[variable] === undefined;
    },
    symptom: 'the containers exited as they started',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The Service has no endpoints because no ${name} pod stays up. Look at the STATUS and RESTARTS columns. Does the container start at all?`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: 'The container exits immediately after it starts. Its log says why.',
        run: crashLogs(params, `${pods} --tail 2`),
        shows: new RegExp(`${variable} must be a number`),
      },
      {
        text: `The pod spec does not set ${variable}. The kubelet sets it: for each Service with a ClusterIP in the namespace, it adds NAME_PORT=tcp://ADDRESS:PORT to every container that it starts. These variables are called service links. Another team's Service, ${other}, has a ClusterIP.`,
        run: `${kubectl} get services --show-labels`,
        shows: new RegExp(`^${other} `, 'm'),
      },
    ],

    fixes: [
      {
        title: 'Set enableServiceLinks to false in the pod template',
        run: patchPod({ enableServiceLinks: false }),
        tradeoff:
          'No new Service can cause this problem again. Check first that the app does not use those variables to find other Services.',
      },
      {
        title: 'Set the variable in the pod template',
        run: setEnv(`${variable}=${port}`),
        tradeoff: 'A value in the pod spec overrides the service link, but this protects only that one variable.',
      },
    ],
    shortcuts: [
      fragileWorkaround(
        "delete the other team's Service, restart the pods, then recreate the Service",
        lines(restartWithoutService, apply(otherService)),
        'cause',
      ),
      workaround("delete the other team's Service", restartWithoutService, 'kept'),
    ],

    lesson: {
      cause: `Because a Service named ${other} had a ClusterIP, the kubelet set ${variable}=tcp://… in the app's containers. The app expected a port number in that variable, so it exited.`,
      blindSpot:
        'The variable is not in any manifest, and `kubectl describe` does not show it. Containers that were already running did not get it, so the outage began at the next restart, long after the Service was created.',
      prevention: 'Set `enableServiceLinks: false` on every pod, and find Services through DNS.',
      docs: docsAt('tutorials/services/connect-applications-service'),
    },
  };
};
