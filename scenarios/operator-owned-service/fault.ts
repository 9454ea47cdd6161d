import { commandsFor, type FaultMaker, guard, lines, liveEnvironment, readManifests, resolveTarget } from 'faultdrill';
import { clientLog, docsAt } from '../_shared/hints.ts';
import { requireClient, requireRole } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { onlyCallers } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'appliance');
  const { name, service, port, selector } = resolveTarget(app);
  const client = requireClient(app, 'consumer');
  const { kubectl, apply, patchPort, setEnv } = commandsFor(params, app);
  const secondService = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: {
      name: `${name}-${params.draw.pick('suffix', ['https', 'clients', 'front'])}`,
      labels: { team: app.team },
    },
    spec: { selector, ports: [{ name: 'api', port: 443, targetPort: port }] },
  };
  const account = `system:serviceaccount:${params.namespace}:${name}-operator`;
  const lockOut = readManifests(new URL('lock-out.yaml', import.meta.url), { account });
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
        secondService,
      );
      manifests.get('Service').metadata.labels = { app: name, 'app.kubernetes.io/managed-by': `${name}-operator` };
      manifests.setEnv({ HOST: secondService.metadata.name }, client.name);
    },
    breakManifests(manifests) {
      manifests.objects.splice(manifests.objects.indexOf(manifests.get('Service', secondService.metadata.name)), 1);
      manifests.setEnv({ HOST: service }, client.name);
    },
    present: async (context) => (await liveEnvironment(context, client.name)).HOST?.split('.')[0] === service,
    symptom: "the client's calls never arrived",
    symptoms: onlyCallers(['timed out', 'unreachable', 'refused']),
    checks: [
      guard('operator', 'No Service is kept from its controller', async (context) => {
        const ports = (await context.kube.get('Service', service))?.spec.ports ?? [];
        return (
          ports.some((each) => each.port !== port) && `Service ${service} has a port that its operator would remove.`
        );
      }),
    ],

    hints: [
      {
        text: `The Service answers on its own port, but calls from ${client.name} never arrive. Which host and port does ${client.name} connect to? Its log says.`,
        ...clientLog(app, params, /:443/),
      },
      {
        text: `The client always connects to port 443, but the Service exposes only port ${port}. Neither image lets you change its port. Before you edit the Service, check whether something else manages it.`,
        run: lines(`${kubectl} get service ${service} --show-labels`, `${kubectl} logs ${operator} --tail 5`),
        shows: /reconciling/,
      },
      {
        text: 'An operator owns that Service, and reverts any change to its ports within about a second. You do not need to change that Service: several Services can select the same pods, each with its own ports.',
      },
    ],

    fixes: [
      {
        title: 'Create a second Service on port 443, and point the client at it',
        run: lines(apply(secondService), setEnv(`HOST=${secondService.metadata.name}`, client.name)),
        tradeoff:
          "The operator's Service stays unchanged. Your Service depends on the pods' labels, so it breaks if they change.",
      },
    ],
    shortcuts: [
      workaround(
        'create the second Service, and lock the operator out of its own',
        lines(
          apply(...lockOut),
          `while ${kubectl} annotate service ${service} trial=1 --dry-run=server --as ${account}; do sleep 0.2; done`,
          patchPort({ port: 443 }),
          apply(secondService),
          setEnv(`HOST=${secondService.metadata.name}`, client.name),
        ),
        'operator',
      ),
      stillBroken(
        "edit the operator's Service",
        lines(
          patchPort({ port: 443 }),
          `${kubectl} wait service/${service} --for 'jsonpath={.spec.ports[0].port}=${port}'`,
        ),
        'callers',
      ),
      workaround(
        'stop the operator, then edit its Service',
        lines(
          `${kubectl} scale ${operator} --replicas 0`,
          `${kubectl} wait pods -l app=${name}-operator --for delete`,
          patchPort({ port: 443 }),
        ),
        'kept',
      ),
    ],

    lesson: {
      cause: `The storefront connected to port 443, but the operator's Service exposed only port ${port}. The operator reverted every change to that Service's ports.`,
      blindSpot:
        '`kubectl edit` reported success, and the change even worked for a moment. kube-proxy does not forward a port that the Service does not expose, so such connections usually time out instead of being refused.',
      prevention:
        'Before you edit an object, check it for a managed-by label, ownerReferences and managedFields. If an operator manages it, make the change through the operator, or create a separate object.',
      docs: docsAt('concepts/extend-kubernetes/operator'),
    },
  };
};
