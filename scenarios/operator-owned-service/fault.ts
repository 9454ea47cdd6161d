import { commandsFor, type FaultMaker, lines, liveEnvironment, readManifests, resolveTarget } from 'faultdrill';
import { readClientLog } from '../_shared/hints.ts';
import { requireClient, requireRole } from '../_shared/requirements.ts';
import { onlyCallers } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'appliance');
  const { name, service, port, selector } = resolveTarget(app);
  const client = requireClient(app, 'consumer');
  const { kubectl, apply, patchPort, setEnv } = commandsFor(params, app);
  const second = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: {
      name: `${name}-${params.draw.pick('suffix', ['https', 'clients', 'front'])}`,
      labels: { team: app.team },
    },
    spec: { selector, ports: [{ name: 'api', port: 443, targetPort: port }] },
  };
  const operator = `deployment/${name}-operator`;

  return {
    id: 'operator-owned-service',
    hop: 'service',
    culprits: [{ kind: client.kind, name: client.name }],
    repairs: [{ kind: 'Service', name: '*' }],
    spoilers: /revert|second service|owned|operator owns/i,

    prepareManifests(manifests) {
      manifests.add(
        ...readManifests(new URL('operator.yaml', import.meta.url), { name, service, image: params.images.app }),
        second,
      );
      manifests.get('Service').metadata.labels = { app: name, 'app.kubernetes.io/managed-by': `${name}-operator` };
      manifests.setEnv({ HOST: second.metadata.name }, client.name);
    },
    breakManifests(manifests) {
      manifests.objects.splice(manifests.objects.indexOf(manifests.get('Service', second.metadata.name)), 1);
      manifests.setEnv({ HOST: service }, client.name);
    },
    present: async (context) => (await liveEnvironment(context, client.name)).HOST?.split('.')[0] === service,
    symptoms: onlyCallers(/timed out|unreachable|refused/),

    hints: [
      readClientLog(app, params, /:443/),
      {
        text: `The client always dials 443, and the Service offers only ${port}. Neither image can be configured otherwise. Before you edit the Service, see who else writes to it.`,
        run: lines(`${kubectl} get service ${service} --show-labels`, `${kubectl} logs ${operator} --tail 5`),
        shows: /reconciling/,
      },
      {
        text: 'An operator owns that Service, and puts any edit back within a second. You need not fight it: any number of Services can select the same pods, each with ports of its own.',
      },
    ],

    fixes: [
      {
        title: 'Add a Service of your own on 443, and point the client at it',
        run: lines(apply(second), setEnv(`HOST=${second.metadata.name}`, client.name)),
        tradeoff:
          "The operator keeps its Service and you keep yours. Yours depends on the pods' labels staying as they are.",
      },
    ],
    shortcuts: [
      {
        title: "edit the operator's Service",
        run: lines(
          patchPort({ port: 443 }),
          `${kubectl} wait service/${service} --for 'jsonpath={.spec.ports[0].port}=${port}'`,
        ),
        verdict: 'broken',
        caughtBy: 'callers',
      },
      {
        title: 'stop the operator, then edit its Service',
        run: lines(
          `${kubectl} scale ${operator} --replicas 0`,
          `${kubectl} wait pods -l app=${name}-operator --for delete`,
          patchPort({ port: 443 }),
        ),
        verdict: 'workaround',
        caughtBy: 'kept',
      },
    ],

    lesson: {
      cause: `The storefront dials 443, and the operator's Service offers only ${port}. The operator undid every edit to it.`,
      blindSpot:
        '`kubectl edit` reported success, and the fix even worked for a moment. A port that a Service does not offer has no rule at all, so packets are lost and not refused.',
      prevention:
        'Look for a managed-by label, an owner reference or managedFields before editing. Change what an operator owns through the operator, or build beside it.',
    },
  };
};
