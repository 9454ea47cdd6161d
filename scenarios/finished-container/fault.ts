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
import { checkPodsAndEndpoints } from '../_shared/hints.ts';
import { requireRole } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

const isSetup = (container: Container): boolean => sampleProgram.roleOf(container) === 'setup';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service', 'page');
  const { kind, name, service } = resolveTarget(app);
  const { kubectl, workload, apply, patchPod } = commandsFor(params, app);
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
    symptoms: noEndpoints,
    checks: [
      // The pod is Ready for an instant each time the step runs.
      steady({ service, app: name }, 3),
      guard('set-up', 'The set-up step still runs, once', async (context) => {
        const { spec } = (await liveTemplate(context)) ?? {};
        if (spec?.containers.some((container) => container.name === step.name))
          return 'A container is kept alive only so that the pod looks Ready.';
        const asJob = (await context.kube.list('Job')).some((each) => templateOf(each).spec.containers.some(isSetup));
        return !asJob && !spec?.initContainers?.some(isSetup) && 'Nothing runs the set-up step any more.';
      }),
    ],

    hints: [
      checkPodsAndEndpoints(app, params),
      {
        text: 'READY says 1/2. A pod is Ready only when all its containers are. Find the one that is not, and read its log.',
        run: `${kubectl} logs ${workload} --all-containers --prefix --tail 2`,
        shows: /nothing more to do/,
      },
      {
        text: `Container ${step.name} does its work and exits with 0. But everything under "containers" is expected to run for ever, so it is restarted, backs off, and keeps the pod unready. Work that ends belongs under initContainers, or in a Job.`,
      },
    ],

    fixes: [
      {
        title: 'Make the step an init container',
        run: patchPod({ ...removed, initContainers: pod.containers }),
        tradeoff: 'It runs before the app in every pod, so it must be safe to run twice.',
      },
      {
        title: 'Move the step into a Job',
        run: lines(apply(job), patchPod(removed)),
        tradeoff: 'It runs once for all replicas, but the deploy must now order the two.',
      },
    ],
    shortcuts: [
      {
        title: 'make the container sleep',
        run: patchPod({ containers: [{ name: step.name, image: params.images.toolbox, args: ['sleep', '86400'] }] }),
        verdict: 'workaround',
        caughtBy: 'set-up',
      },
      { title: 'drop the step', run: patchPod(removed), verdict: 'workaround', caughtBy: 'set-up' },
    ],

    lesson: {
      cause: `The one-off container ${step.name} sat beside the app. Each time it finished, the pod stopped being Ready.`,
      blindSpot:
        'Nothing failed: the exit code was 0, the app was serving, and the pod was Ready for an instant at each restart.',
      prevention: 'Put work that ends in an init container or a Job.',
    },
  };
};
