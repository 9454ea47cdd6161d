import {
  commandsFor,
  type FaultMaker,
  guard,
  lines,
  listeningPorts,
  liveTemplate,
  quote,
  requires,
  resolveTarget,
  sampleProgram,
} from 'faultdrill';
import { closedPortFault } from '../_faults/ports.ts';
import { docsAt } from '../_shared/hints.ts';
import { requireRole } from '../_shared/requirements.ts';
import { fragileWorkaround, stillBroken, workaround } from '../_shared/shortcuts.ts';
import { refused } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const hasInternal = app.manifests.some(({ metadata }) => metadata.name === `${app.target.name}-internal`);
  requires(app.repository && hasInternal, 'an app like `payments`, with a repository and a second Service');
  const { name, service, port } = resolveTarget(app);
  const { kubectl, workload, patch, patchPort, commit } = commandsFor(params, app);
  const oldPort = params.draw.number('sidecar port', 8080, 8001, 8099);
  const repository = `cd ${quote(params.workspace)}`;
  const commitPort = (to: string | number) =>
    commit(
      `${service}-service.yaml`,
      `s/targetPort: .*/targetPort: ${to}/`,
      `Send ${name} traffic to the port the app listens on`,
    );
  const subject = 'Remove unused proxy container';
  const culprit = quote(`:/^${subject}`);
  const revert = lines(repository, `git revert --no-edit ${culprit}`, `${kubectl} apply -f manifests/`);
  const toInternal = [
    { op: 'replace', path: '/spec/rules/0/http/paths/0/backend/service/name', value: `${name}-internal` },
  ];

  return {
    ...closedPortFault(app, params, oldPort),
    id: 'stale-target-port',
    spoilers: /target ?port|stale/i,

    prepareManifests(manifests) {
      const { image, resources } = manifests.container();
      const env = [
        { name: 'APP_NAME', value: 'proxy' },
        { name: 'PORT', value: String(oldPort) },
        { name: 'FORWARD_PORT', value: String(port) },
      ];
      const readinessProbe = { tcpSocket: { port: oldPort }, periodSeconds: 1 };
      const ports = [{ name: 'proxy', containerPort: oldPort }];
      manifests.template().spec.containers.push({
        name: 'proxy',
        image,
        ...sampleProgram.run('proxy'),
        env,
        ports,
        readinessProbe,
        resources,
      });
      manifests.targetServicePort().targetPort = oldPort;
    },
    change: {
      subject,
      body: 'It only passed requests along, and its image gets no more security fixes. No functional change.',
    },
    breakManifests: (manifests) => void manifests.template().spec.containers.pop(),
    symptoms: { ...refused, ingress: ['HTTP 502'] },

    checks: [
      guard(
        'no-detour',
        'No container or port was added to match the old configuration',
        async (context) => {
          if (((await liveTemplate(context))?.spec.containers.length ?? 0) > 1) {
            return 'The proxy container is back, which ends the outage for now. It still has to go, so find what depends on it, change that, and remove it again.';
          }
          return (
            (await listeningPorts(context)).length > 1 &&
            'The app now listens on a second port, only to match a Service that is out of date. Correct the Service, and close that port again.'
          );
        },
        { mitigation: true },
      ),
    ],

    hints: [
      {
        text: 'The callers log "refused", not "timed out". So their packets are not being dropped: something rejects the connections. Two Services select the same pods, and only one of them fails. Compare the two.',
        run: lines(
          `${kubectl} logs deployment/checkout --tail 3`,
          `${kubectl} logs deployment/reconciliation --tail 3`,
          `${kubectl} get endpointslices -l app=${name}`,
        ),
        shows: new RegExp(`${name}-internal-\\S+ +IPv4 +${port}`),
      },
      {
        text: 'Both Services list the same ready pods, so the selector and readiness are not the problem. The NetworkPolicy is not the problem either: it allows every port, and blocked traffic usually times out. The EndpointSlices differ in the PORTS column. Which port does the app listen on?',
        run: `${kubectl} logs ${workload} | head -n 3`,
        shows: new RegExp(`listening on .*:${port}`),
      },
      {
        text: `The targetPort of Service ${service} is ${oldPort}. A proxy sidecar listened on that port until one of today's commits removed it. The readiness probe connects to the app on port ${port}, so the pods stayed Ready. Commit the fix to the repository, or the next deploy will undo it.`,
        run: lines(repository, `git --no-pager show ${culprit}`, `${kubectl} rollout history ${workload}`),
        shows: new RegExp(`containerPort: ${oldPort}[^]*2 +Remove unused proxy`),
      },
    ],

    fixes: [
      {
        title: "Set targetPort to the port's name, commit and deploy",
        run: commitPort('http'),
        tradeoff:
          'The Service no longer repeats the port number, so it keeps working if the number changes in the pod template.',
      },
      {
        title: "Set targetPort to the app's port number, commit and deploy",
        run: commitPort(port),
        tradeoff:
          'This is also correct, but the number is now in two files, and one can again be changed without the other.',
      },
      {
        title: 'Patch the live Service first, and commit afterwards',
        run: lines(patchPort({ targetPort: port }), commitPort('http').split('\n').slice(0, -1).join('\n')),
        tradeoff: 'This is the fastest way to end the outage, but the fix is complete only when you commit it.',
      },
      {
        title: 'Revert the commit first. Then set targetPort, and remove the proxy again',
        run: lines(revert, 'git revert --no-edit HEAD', commitPort('http')),
        tradeoff:
          'The revert ends the outage before you know its cause, and gives you time to find it. It takes two more rollouts.',
      },
    ],

    workarounds: ['undo'],
    shortcuts: [
      workaround(
        'commit the fix to a branch that is not merged',
        lines(repository, 'git checkout -b hotfix', commitPort('http')),
        'committed',
      ),
      fragileWorkaround('patch the live Service only', patchPort({ targetPort: port }), 'committed'),
      workaround('revert the commit and deploy', revert, 'no-detour'),
      workaround(
        'make the app listen on the old port too',
        commit(`${name}-deployment.yaml`, `s/value: "${port}"/value: "${port},${oldPort}"/`, 'Listen on both ports'),
        'no-detour',
      ),
      stillBroken(
        'move the callers and the Ingress to the other Service',
        lines(
          `${kubectl} set env deployment checkout invoices refunds subscriptions wallet HOST=${name}-internal`,
          patch(`ingress/${name}`, toInternal),
        ),
        'cluster-ip',
      ),
      stillBroken('delete the NetworkPolicy', `${kubectl} delete networkpolicy --all`, 'cluster-ip'),
      stillBroken(
        'edit containerPort',
        commit(
          `${name}-deployment.yaml`,
          `s/containerPort: ${port}/containerPort: ${oldPort}/`,
          'Declare the other port',
        ),
        'cluster-ip',
      ),
      workaround(
        "fix the Service, but also delete the other team's NetworkPolicy",
        lines(`${kubectl} delete networkpolicy --all`, commitPort('http')),
        'kept',
      ),
      stillBroken(
        'fix the Service, but also break the other Service',
        lines(commitPort('http'), patchPort({ targetPort: oldPort }, `${name}-internal`)),
        'internal',
      ),
    ],

    lesson: {
      cause: `Service ${service} sent traffic to port ${oldPort}, where a sidecar listened. The sidecar was removed and the app listens on port ${port}, but the Service's targetPort was not updated. Other objects can depend on a sidecar's port, even if the sidecar seems unused.`,
      blindSpot: `A readiness probe tests its own port, not the Service's targetPort. An EndpointSlice lists the selected pods even if they do not listen on that port, and a port-forward to a pod's port ${port} bypasses the Service. A port-forward to the Service would have failed, because kubectl reads its targetPort. Three patterns save time. Ready endpoints that refuse connections point to a wrong port. No ready endpoints point to the selector or readiness. A timeout points to the network path. If a second Service for the same pods works, compare the two.`,
      prevention:
        "Name the container's port, and use that name as the targetPort. Before you remove a container, find everything that refers to its ports. After every rollout, send a request through the Service.",
      docs: docsAt('concepts/services-networking/service'),
      practice: [
        {
          text: 'While this drill is broken (`faultdrill reset` breaks it again), see how `lint` finds the mistake before a deploy, and how `refs` lists what refers to the port.',
          run: lines(repository, 'faultdrill lint manifests/', `faultdrill refs ${name} --port ${oldPort} manifests/`),
        },
        {
          text: 'Then try it on your own staging cluster, from a shell outside the drill. This command breaks a copy of a Service, which has no clients. It shows that readiness, endpoints, rollout status and a port-forward to a pod all stay green while `check` fails.',
          run: 'faultdrill blindspot NAMESPACE/SERVICE --context STAGING',
        },
        {
          text: 'Finally, run this after every deploy, so that your pipeline notices such an outage.',
          run: 'faultdrill check NAMESPACE/SERVICE --context STAGING --wait 60',
        },
      ],
    },
  };
};
