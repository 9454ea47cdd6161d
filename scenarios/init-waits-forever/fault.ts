import { commandsFor, environmentOf, type FaultMaker, imageOf, lines, liveTemplate, resolveTarget } from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { docsAt, podList } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

// The pod's user id is not in PostgreSQL's image, and pg_isready makes no attempt without a user name.
const dependencies = [
  {
    service: 'postgres',
    oldNames: ['db', 'orders-db', 'database'],
    test: 'pg_isready --username bookshop --timeout 1 --host "$WAIT_FOR"',
  },
  { service: 'redis', oldNames: ['cache', 'sessions', 'kv'], test: 'redis-cli -t 1 -h "$WAIT_FOR" ping' },
] as const;

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, patchPod } = commandsFor(params, app);
  const { service, oldNames, test } = params.draw.pick<(typeof dependencies)[number]>('dependency', dependencies);
  const oldName = params.draw.pick('old name', oldNames);
  const step = 'preflight';
  const patchStep = (change: object) => patchPod({ initContainers: [{ name: step, ...change }] });
  const waitFor = (host: string) => ({ env: [{ name: 'WAIT_FOR', value: host }] });

  return {
    id: 'init-waits-forever',
    hop: 'pod',
    culprits: [{ kind, name }],
    repairs: [{ kind: 'Service', name: oldName }],
    spoilers: /\binit\b|WAIT_FOR/i,

    prepareManifests(manifests) {
      const { securityContext } = manifests.container();
      const command = ['sh', '-c', `until ${test}; do sleep 1; done`];
      const resources = { limits: { memory: '64Mi' } };
      const { spec } = manifests.template();
      spec.initContainers = [
        { name: step, image: imageOf(params, service), command, ...waitFor(service), resources, securityContext },
      ];
      // A shell that is the first process of a container ignores the signal to stop.
      spec.terminationGracePeriodSeconds = 2;
    },
    breakManifests: (manifests) =>
      void Object.assign(manifests.template().spec.initContainers?.[0] ?? {}, waitFor(oldName)),
    async present(context) {
      const container = (await liveTemplate(context))?.spec.initContainers?.find((each) => each.name === step);
      const isAskedFor =
        (await environmentOf(context, container)).WAIT_FOR === oldName &&
        JSON.stringify(container).includes('$WAIT_FOR');
      return isAskedFor && !(await context.kube.get('Service', oldName));
    },
    symptom: 'the pods never finished starting',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The ${name} pods are not Ready, and have not crashed. Their STATUS says which stage they are in.`,
        ...podList(app, params, /Init:0\/1/),
      },
      {
        text: 'Init:0/1 means that an init container has not finished, so the app has not been started. An init container has a log of its own, which you must ask for by name.',
        run: `${kubectl} logs ${workload} -c ${step} --tail 3`,
        shows: new RegExp(oldName),
      },
      {
        text: `The init container waits for a host called ${oldName}, and no Service has that name any more. The app itself already uses the new name, ${service}.`,
        run: lines(`${kubectl} describe ${workload} | grep WAIT_FOR`, `${kubectl} get services`),
        shows: new RegExp(`WAIT_FOR: +${oldName}`),
      },
    ],

    fixes: [
      {
        title: "Wait for the Service's new name",
        run: `${kubectl} set env ${workload} -c ${step} WAIT_FOR=${service}`,
        tradeoff: 'It finishes the renaming. Search the other manifests for the old name too.',
      },
      {
        title: 'Add the old name as an alias',
        run: `${kubectl} create service externalname ${oldName} --external-name ${service}.${params.namespace}.svc.cluster.local`,
        tradeoff: 'It mends every user of the old name at once, but someone must remove it later.',
      },
    ],
    shortcuts: [
      workaround('delete the init container', patchStep({ $patch: 'delete' }), 'intact'),
      workaround('make the init container succeed at once', patchStep({ command: ['true'] }), 'intact'),
    ],

    lesson: {
      cause: `An init container waited for the Service ${oldName}, which had been renamed to ${service}. It had no time limit, so it waited for ever.`,
      blindSpot:
        'The running pods had passed that step long ago. The new ones did not fail, so there was no restart and no warning, and a plain `kubectl logs` showed nothing.',
      prevention:
        "Let a waiting loop give up with an error after a few minutes, and take the app's and the init container's host from one setting.",
      docs: docsAt('concepts/workloads/pods/init-containers'),
    },
  };
};
