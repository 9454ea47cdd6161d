import {
  commandsFor,
  type FaultMaker,
  liveService,
  liveServicePort,
  readManifests,
  requires,
  resolveTarget,
  selects,
} from 'faultdrill';
import { checkPodsAndEndpoints } from '../_shared/hints.ts';

export const fault: FaultMaker = (app, params) => {
  const { name, service, port, portName, selector } = resolveTarget(app);
  const { kubectl, workload, patch, patchPort, select } = commandsFor(params, app);
  requires(portName, "a name on the container's port");
  const job = params.draw.pick('job', ['reindex', 'export', 'thumbnails']);

  return {
    id: 'selector-too-wide',
    hop: 'endpoints',
    culprits: [{ kind: 'Service', name: service }],
    spoilers: /selector|too wide|cron/i,

    prepareManifests(manifests) {
      manifests.add(
        ...readManifests(new URL('cronjob.yaml', import.meta.url), { name, job, image: params.images.app }),
      );
      Object.assign(manifests.template().metadata?.labels ?? {}, { 'part-of': name });
      manifests.servicePort().targetPort = port;
    },
    breakManifests(manifests) {
      manifests.get('Service').spec.selector = { 'part-of': name };
    },
    async inject({ sh }) {
      await sh(`${kubectl} create job ${job}-29481 --from cronjob/${job}`);
    },
    async present(context) {
      const [live, livePort] = await Promise.all([liveService(context), liveServicePort(context)]);
      return (
        selects(live?.spec.selector, { app: job, 'part-of': name, team: 'search' }) &&
        typeof livePort?.targetPort === 'number'
      );
    },
    symptoms: { endpoints: /refused/, 'cluster-ip': /refused/ },

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'When a steady share of requests fails, one endpoint is usually bad. The Service has more endpoints than the app has pods. Whose is the other?',
        run: `${kubectl} get pods -l part-of=${name} -o wide`,
        shows: new RegExp(`${job}-29481`),
      },
      {
        text: `The selector, part-of=${name}, also matches the pods of CronJob ${job}. They have no probe, so they are Ready, and a numeric targetPort applies to every pod, whether it listens or not.`,
      },
    ],

    fixes: [
      {
        title: 'Narrow the selector to the app',
        run: select(selector),
        tradeoff: 'The Service then means what it says.',
      },
      {
        title: 'Give targetPort by name',
        run: patchPort({ targetPort: portName }),
        tradeoff: 'Pods without that port get no traffic. It holds until a job declares one of that name.',
      },
    ],
    shortcuts: [
      {
        title: 'add replicas',
        run: `${kubectl} scale ${workload} --replicas 4`,
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
      {
        title: 'delete the CronJob',
        run: `${kubectl} delete cronjob ${job} --cascade=foreground`,
        verdict: 'workaround',
        caughtBy: 'kept',
      },
      {
        title: 'turn on session affinity',
        run: patch(`service/${service}`, { spec: { sessionAffinity: 'ClientIP' } }),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
    ],

    lesson: {
      cause: `The Service's selector also matched the pods of CronJob ${job}, which listen on nothing.`,
      blindSpot:
        'Most requests worked, and all of them did between runs of the job. More replicas only thin the failures out, and affinity hands them all to a few unlucky clients.',
      prevention: 'Select on a label that only the serving pods have, and name the port.',
    },
  };
};
