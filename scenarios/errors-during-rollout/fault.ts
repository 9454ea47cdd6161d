import { commandsFor, type FaultMaker, lines, liveContainer, resolveTarget, rollsOut } from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken } from '../_shared/shortcuts.ts';
import { usePreStop } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, patch, patchContainer } = commandsFor(params, app);
  const brokenHook = params.draw.pick('hook', [undefined, ['/usr/local/bin/graceful-stop'], ['sleep 5']]);
  const setHook = (handler: object) => patchContainer({ lifecycle: { preStop: { exec: null, ...handler } } });

  return {
    id: 'errors-during-rollout',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /preStop|SIGTERM/i,

    prepareManifests: usePreStop,
    breakManifests(manifests) {
      if (brokenHook) manifests.container().lifecycle = { preStop: { exec: { command: brokenHook } } };
      else delete manifests.container().lifecycle;
    },
    async present(context) {
      const hook = (await liveContainer(context))?.lifecycle?.preStop;
      return !hook || (brokenHook !== undefined && hook.exec?.command?.[0] === brokenHook[0]);
    },
    checks: [rollsOut(name, { traffic: { app: name, path: '/api/quote' } })],
    symptom: 'requests failed during each rollout',
    symptoms: { rollout: ['HTTP 502'] },

    hints: [
      {
        text: 'The requests fail either when a new pod begins or when an old one ends. nginx logs what happened to each one that it could not complete.',
        run: `${kubectl} logs deployment/web --tail 5`,
        shows: /upstream/,
      },
      {
        text: `nginx lost its connection in the middle of a request, so the old pods are the problem. When a pod is deleted, two things begin at the same time: its endpoint is removed, and its container is told to stop. ${brokenHook ? 'The pods have a hook that should make them wait. See whether it works.' : 'See what makes the container wait.'}`,
        run: lines(
          `${kubectl} get ${workload} -o jsonpath='{.spec.template.spec.containers[0].lifecycle}{"\\n"}'`,
          `${kubectl} get events | grep -E 'Killing|Hook' | tail -n 4`,
        ),
        shows: brokenHook ? /FailedPreStopHook/ : /Killing/,
      },
      {
        text: `The API exits as soon as it gets SIGTERM, with requests still in flight and more on their way. ${brokenHook ? `Its preStop hook fails at once, because there is no program called "${brokenHook[0]}".` : 'It has no preStop hook.'} A hook that sleeps for a few seconds delays the signal until no request reaches the pod any more.`,
      },
    ],

    fixes: [
      {
        title: 'Let the kubelet wait before it sends the signal',
        run: setHook({ sleep: { seconds: 3 } }),
        tradeoff:
          'It needs no program in the image. The wait must be longer than the slowest request, and shorter than the grace period.',
      },
      {
        title: 'Run sleep in a preStop hook',
        run: setHook({ exec: { command: ['sleep', '3'] } }),
        tradeoff: 'It also works before Kubernetes 1.30, but only in an image that has `sleep`.',
      },
    ],
    shortcuts: [
      stillBroken('run more replicas', `${kubectl} scale ${workload} --replicas 3`, 'rollout'),
      stillBroken(
        'give the pods a longer grace period',
        patch(workload, { spec: { template: { spec: { terminationGracePeriodSeconds: 60 } } } }),
        'rollout',
      ),
    ],

    lesson: {
      cause: `The API exited at once on SIGTERM, ${brokenHook ? 'and its preStop hook could not be run' : 'and had no preStop hook'}. Each old pod dropped the requests that it was serving.`,
      blindSpot:
        'Every rollout completed, and there were always enough ready pods. The errors lasted less than a second, and only traffic during a rollout could show them.',
      prevention:
        'Let the program finish its requests on SIGTERM, keep a short preStop sleep for those that are still on their way, and test a deploy under load.',
      docs: docsAt('tutorials/services/pods-and-endpoint-termination-flow'),
    },
  };
};
