import {
  commandsFor,
  type FaultMaker,
  lines,
  liveService,
  liveServicePort,
  requires,
  resolveTarget,
  selects,
} from 'faultdrill';
import { docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { cronJob, jobNameOf, runningJob } from '../_shared/objects/neighbours.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { name, service, port, portName, selector } = resolveTarget(app);
  const { kubectl, workload, patch, patchPort, select } = commandsFor(params, app);
  requires(portName, "a name on the container's port");
  const job = jobNameOf(params);

  return {
    id: 'selector-too-wide',
    hop: 'endpoints',
    culprits: [{ kind: 'Service', name: service }],
    spoilers: /selector|too wide|cron/i,

    prepareManifests(manifests) {
      manifests.add(...cronJob(app, params), runningJob(app, params));
      Object.assign(manifests.template().metadata?.labels ?? {}, { 'part-of': name });
      manifests.targetServicePort().targetPort = port;
    },
    breakManifests(manifests) {
      manifests.get('Service').spec.selector = { 'part-of': name };
    },
    async present(context) {
      const [live, livePort] = await Promise.all([liveService(context), liveServicePort(context)]);
      return (
        selects(live?.spec.selector, { app: job, 'part-of': name, team: 'search' }) &&
        typeof livePort?.targetPort === 'number'
      );
    },
    symptom: 'some requests were refused',
    symptoms: { endpoints: ['refused'], 'cluster-ip': ['refused'] },

    hints: [
      {
        text: `Some requests succeed and others are refused, so the endpoints are not all alike. Count the ${name} pods, and then count the Service's endpoints.`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: 'When a constant share of requests fails, one of the endpoints is usually bad. This Service has more endpoints than the app has pods. Which pod is the extra endpoint?',
        run: `${kubectl} get pods -l part-of=${name} -o wide`,
        shows: new RegExp(`${job}-29481`),
      },
      {
        text: `The selector, part-of=${name}, also matches the pods of CronJob ${job}. Those pods have no readiness probe, so they are Ready as soon as they run. With a numeric targetPort, every selected pod gets traffic, even if it does not listen on that port.`,
      },
    ],

    fixes: [
      {
        title: "Change the selector to match only the app's pods",
        run: select(selector),
        tradeoff: "This removes the cause: the Service no longer selects the job's pods.",
      },
      {
        title: "Set targetPort to the port's name",
        run: patchPort({ targetPort: portName }),
        tradeoff:
          'Pods that do not declare that port get no traffic. The problem returns if a job declares a port with the same name.',
      },
    ],
    shortcuts: [
      workaround(
        "fix the selector, and delete the other team's Job",
        lines(select(selector), `${kubectl} delete jobs --all`),
        'kept',
      ),
      stillBroken('add replicas', `${kubectl} scale ${workload} --replicas 4`, 'cluster-ip'),
      workaround(
        'delete the CronJob and its Job',
        `${kubectl} delete cronjob/${job} job/${job}-29481 --cascade=foreground`,
        'kept',
      ),
      stillBroken(
        'turn on session affinity',
        patch(`service/${service}`, { spec: { sessionAffinity: 'ClientIP' } }),
        'cluster-ip',
      ),
    ],

    lesson: {
      cause: `The Service's selector also matched the pods of CronJob ${job}, which do not listen on any port.`,
      blindSpot:
        'Most requests succeeded, and all of them succeeded while the job was not running. More replicas only make the failures less frequent. Session affinity only moves all the failures to a few clients.',
      prevention: 'Select on a label that only the serving pods have, and use a named targetPort.',
      docs: docsAt('concepts/overview/working-with-objects/labels'),
    },
  };
};
