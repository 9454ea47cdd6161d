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
  sendsToClosedPort,
} from 'faultdrill';
import { requireRole } from '../_shared/requirements.ts';
import { refused } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const hasInternal = app.manifests.some(({ metadata }) => metadata.name === `${app.target.name}-internal`);
  requires(app.repository && hasInternal, 'an app like `payments`, with a repository and a second Service');
  const { name, service, port } = resolveTarget(app);
  const { kubectl, workload, patch, patchPort, commit } = commandsFor(params, app);
  const old = params.draw.number('sidecar port', 8080, 8001, 8099);
  const repository = `cd ${quote(params.workspace)}`;
  const commitPort = (to: string | number) =>
    commit(
      `${service}-service.yaml`,
      `s/targetPort: .*/targetPort: ${to}/`,
      `Send ${name} traffic to the port the app listens on`,
    );
  const toInternal = [
    { op: 'replace', path: '/spec/rules/0/http/paths/0/backend/service/name', value: `${name}-internal` },
  ];

  return {
    id: 'stale-target-port',
    hop: 'service',
    culprits: [{ kind: 'Service', name: service }],
    spoilers: /target ?port|sidecar|stale/i,

    prepareManifests(manifests) {
      const { image, resources } = manifests.container();
      const env = [
        { name: 'APP_NAME', value: 'proxy' },
        { name: 'PORT', value: String(old) },
        { name: 'FORWARD_PORT', value: String(port) },
      ];
      const readinessProbe = { tcpSocket: { port: old }, periodSeconds: 1 };
      const ports = [{ name: 'proxy', containerPort: old }];
      manifests.template().spec.containers.push({
        name: 'proxy',
        image,
        ...sampleProgram.run('proxy'),
        env,
        ports,
        readinessProbe,
        resources,
      });
      manifests.servicePort().targetPort = old;
    },
    change: { subject: 'Remove unused proxy container', body: 'It only passed requests along. No functional change.' },
    breakManifests: (manifests) => void manifests.template().spec.containers.pop(),
    present: sendsToClosedPort,
    symptoms: { ...refused, ingress: /HTTP 502/ },

    checks: [
      guard('no-detour', 'Nothing was added to meet the old wiring', async (context) => {
        if (((await liveTemplate(context))?.spec.containers.length ?? 0) > 1) {
          return 'The proxy container is back. It was removed on purpose, and removing it again will cause the same outage.';
        }
        return (
          (await listeningPorts(context)).length > 1 &&
          'The app listens on a second port, only to suit a Service that is out of date.'
        );
      }),
    ],

    hints: [
      {
        text: `The callers say "refused", not "timed out", so packets arrive and nothing takes them. Two Services lead to the same pods, and only one fails. Compare them.`,
        run: lines(
          `${kubectl} logs deployment/checkout --tail 3`,
          `${kubectl} logs deployment/reconciliation --tail 3`,
          `${kubectl} get endpointslices -l app=${name}`,
        ),
        shows: new RegExp(`${name}-internal-\\S+ +IPv4 +${port}`),
      },
      {
        text: 'Both Services list the same ready pods, so the selector, readiness and the NetworkPolicy are all innocent. They differ in the PORTS column. Which port does the app really listen on?',
        run: `${kubectl} logs ${workload} | head -n 3`,
        shows: new RegExp(`listening on .*:${port}`),
      },
      {
        text: `Service ${service} sends to ${old}, where a proxy sidecar listened until today's commit. The readiness probe dials the app on ${port}, so nothing turned red. The fix belongs in the repository, or the next deploy undoes it.`,
        run: lines(repository, 'git --no-pager show', `${kubectl} rollout history ${workload}`),
        shows: new RegExp(`containerPort: ${old}[^]*2 +Remove unused proxy`),
      },
    ],

    fixes: [
      {
        title: "Send the Service to the port's name, commit and deploy",
        run: commitPort('http'),
        tradeoff: 'The number then stands in one place, the pod template, and the Service follows it.',
      },
      {
        title: "Send the Service to the app's port number, commit and deploy",
        run: commitPort(port),
        tradeoff: 'Just as correct today, but two files must now agree, and they can drift apart again.',
      },
      {
        title: 'Patch the live Service first, and commit afterwards',
        run: lines(patchPort({ targetPort: port }), commitPort('http').split('\n').slice(0, -1).join('\n')),
        tradeoff: 'The quickest way to end the outage. It costs nothing, so long as the commit follows.',
      },
    ],

    workarounds: ['undo'],
    shortcuts: [
      {
        title: 'patch the live Service only',
        run: patchPort({ targetPort: port }),
        verdict: 'workaround',
        caughtBy: 'committed',
        fragile: true,
      },
      {
        title: 'revert the commit and deploy',
        run: lines(repository, 'git revert --no-edit HEAD', `${kubectl} apply -f manifests/`),
        verdict: 'workaround',
        caughtBy: 'no-detour',
      },
      {
        title: 'make the app listen on the old port too',
        run: commit(`${name}-deployment.yaml`, `s/value: "${port}"/value: "${port},${old}"/`, 'Listen on both ports'),
        verdict: 'workaround',
        caughtBy: 'no-detour',
      },
      {
        title: 'move the callers and the ingress to the other Service',
        run: lines(
          `${kubectl} set env deployment checkout invoices refunds subscriptions wallet HOST=${name}-internal`,
          patch(`ingress/${name}`, toInternal),
        ),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
      {
        title: 'delete the NetworkPolicy',
        run: `${kubectl} delete networkpolicy --all`,
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
      {
        title: 'edit containerPort',
        run: commit(
          `${name}-deployment.yaml`,
          `s/containerPort: ${port}/containerPort: ${old}/`,
          'Declare the other port',
        ),
        verdict: 'broken',
        caughtBy: 'cluster-ip',
      },
      {
        title: "fix it, but delete the other team's NetworkPolicy on the way",
        run: lines(`${kubectl} delete networkpolicy --all`, commitPort('http')),
        verdict: 'workaround',
        caughtBy: 'kept',
      },
      {
        title: 'fix it, but break the other Service on the way',
        run: lines(commitPort('http'), patchPort({ targetPort: old }, `${name}-internal`)),
        verdict: 'broken',
        caughtBy: 'internal',
      },
    ],

    lesson: {
      cause: `Service ${service} sent traffic to port ${old}, which belonged to a sidecar. The sidecar was removed, the app listens on ${port}, and nobody told the Service. A sidecar's port is a published interface.`,
      blindSpot: `Readiness proves that the port in the probe answers, not the port in the Service. Endpoints list pods, whatever they listen on, and a port-forward to ${port} goes around the Service. Three signatures save time: ready endpoints and refusals mean a port; no endpoints mean the selector or readiness; a timeout means the network path. A second Service on the same pods is a ready-made control experiment.`,
      prevention:
        'Name the port, and use the name in the Service. Before removing a container, look for all that points at its ports. After every rollout, send one request through the Service.',
      practice: [
        {
          text: 'While this drill is broken (`faultdrill reset` breaks it again), see the mistake caught before a deploy, and what pointed at the port.',
          run: lines(repository, 'faultdrill lint manifests/', `faultdrill refs ${name} --port ${old} manifests/`),
        },
        {
          text: 'Then take it to your own staging cluster, from a shell outside the drill. This breaks a shadow copy of a Service, which nobody calls, and shows readiness, endpoints, rollout status and port-forward staying green while `check` fails.',
          run: 'faultdrill blindspot NAMESPACE/SERVICE --context STAGING',
        },
        {
          text: 'Last, close the gap: run this after every deploy.',
          run: 'faultdrill check NAMESPACE/SERVICE --context STAGING --wait 60',
        },
      ],
    },
  };
};
