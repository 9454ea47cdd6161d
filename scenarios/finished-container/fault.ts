import {
  type Container,
  commandsFor,
  type FaultMaker,
  guard,
  lines,
  liveTemplate,
  resolveTarget,
  sampleProgram,
  steady,
  templateOf,
  withProgram,
} from 'faultdrill';
import { crashLogs, docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { requireRole, unlessIn } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

const isSetup = (container: Container): boolean => sampleProgram.roleOf(container) === 'setup';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service', 'page');
  const { kind, name, service } = resolveTarget(app);
  const { workload, apply, patchPod } = commandsFor(params, app);
  const step = sampleProgram.container(params, params.draw.pick('step', ['migrate', 'schema', 'upgrade-db']), 'setup');
  const removed = { containers: [{ name: step.name, $patch: 'delete' }] };
  const pod = withProgram(params, {
    restartPolicy: 'Never',
    securityContext: { runAsUser: 1000 },
    containers: [step],
  });
  const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: step.name }, spec: { template: { spec: pod } } };

  return {
    id: 'finished-container',
    hop: 'pod',
    culprits: [{ kind, name }],
    repairs: [{ kind: 'Job', name: '*' }],
    spoilers: /init ?container|exits|finished|completed/i,

    prepareManifests(manifests) {
      const { spec } = manifests.template();
      spec.initContainers = [...(spec.initContainers ?? []), step];
    },
    breakManifests(manifests) {
      const { spec } = manifests.template();
      spec.initContainers = spec.initContainers?.filter((container) => container.name !== step.name);
      spec.containers.push(step);
    },
    present: async (context) => (await liveTemplate(context))?.spec.containers.some(isSetup) ?? false,
    symptom: 'the pods were Ready only for moments',
    symptoms: noEndpoints,
    checks: [
      // The pod is Ready for a moment each time the step runs, so a single request could pass.
      ...unlessIn(app, steady({ service, app: name }, 3)),
      guard('set-up', 'The setup step still runs, as a one-off task', async (context) => {
        const { spec } = (await liveTemplate(context)) ?? {};
        if (spec?.containers.some((container) => container.name === step.name))
          return 'The setup container now keeps running only so that the pod is Ready.';
        const asJob = (await context.kube.list('Job')).some((each) => templateOf(each).spec.containers.some(isSetup));
        return !asJob && !spec?.initContainers?.some(isSetup) && 'Nothing runs the setup step any more.';
      }),
    ],

    hints: [
      {
        text: `The ${name} pod exists, but the Service rarely has an endpoint. Look at the READY and RESTARTS columns. How many containers does the pod have?`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: 'The READY column shows 1/2. A pod is Ready only when all its containers are ready. Find the container that is not ready, and read its log.',
        run: crashLogs(params, `${workload} --all-containers --prefix --tail 2`),
        shows: /nothing more to do/,
      },
      {
        text: `Container ${step.name} does its work and exits with code 0. But the pod's restartPolicy is Always, so the kubelet restarts everything under "containers", with a longer back-off each time. While that container is not running, the pod is not Ready. A one-off task belongs under initContainers, or in a Job.`,
      },
    ],

    fixes: [
      {
        title: 'Make the step an init container',
        run: patchPod({ ...removed, initContainers: pod.containers }),
        tradeoff: 'The step runs before the app in every pod, so it must be safe to run more than once.',
      },
      {
        title: 'Move the step into a Job',
        run: lines(apply(job), patchPod(removed)),
        tradeoff:
          'The step runs once for all replicas, but your deploy must now wait for the Job before it rolls out the app.',
      },
    ],
    shortcuts: [
      workaround(
        'move the step into a Job that is suspended',
        lines(apply({ ...job, spec: { ...job.spec, suspend: true } }), patchPod(removed)),
        'intact',
      ),
      workaround(
        'make the container sleep',
        patchPod({ containers: [{ name: step.name, image: params.images.toolbox, args: ['sleep', '86400'] }] }),
        'set-up',
      ),
      workaround('remove the step', patchPod(removed), 'set-up'),
    ],

    lesson: {
      cause: `The one-off task ${step.name} ran as a regular container next to the app. Each time it exited, the pod stopped being Ready.`,
      blindSpot:
        'Nothing reported an error. The exit code was 0, the app was running, and the pod was Ready for a moment after each restart.',
      prevention: 'Run one-off tasks in an init container or a Job.',
      docs: docsAt('concepts/workloads/pods/pod-lifecycle'),
    },
  };
};
