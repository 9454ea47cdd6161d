import { commandsFor, type FaultMaker, guard, lines, liveEnvironment, resolveTarget } from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { docsAt, logsOf } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { cacheOf } from './app.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, apply, setEnv } = commandsFor(params, app);
  const { service, namespace } = cacheOf(params);
  const fullName = `${service}.${namespace}.svc.cluster.local`;
  const urlOf = (host: string) => `redis://${host}:6379`;

  return {
    id: 'short-name',
    needs: ['cluster'],
    hop: 'dns',
    culprits: [{ kind, name }],
    repairs: [{ kind: 'Service', name: service }],
    spoilers: /search list|short name/i,

    breakManifests: (manifests) => manifests.setEnv({ REDIS_URL: urlOf(service) }),
    present: async (context) =>
      (await liveEnvironment(context)).REDIS_URL === urlOf(service) && !(await context.kube.get('Service', service)),
    checks: [
      guard('shared', "The API uses the platform team's Redis", async (context) => {
        const host = URL.parse((await liveEnvironment(context)).REDIS_URL ?? '')?.hostname ?? '';
        const own = await context.kube.get(
          'Service',
          host.includes(`.${namespace}`) ? '-' : (host.split('.')[0] ?? ''),
        );
        return (
          own?.spec.type !== 'ExternalName' && own?.spec.selector && 'The API now uses a Redis in its own namespace.'
        );
      }),
    ],
    symptom: 'the API could not look up its cache',
    symptoms: { 'node-port': ['HTTP 500'], row: 'passes' },

    hints: [
      {
        text: 'A connection can fail at the name, at the address or at the port. The error in the log of the API says which.',
        ...logsOf(params, name, /ENOTFOUND|EAI_AGAIN/),
      },
      {
        text: `The name ${service} is not found, although a Service has it. See where that Service is, and which endings a pod tries for a name.`,
        run: lines(
          `kubectl get services --all-namespaces --field-selector metadata.name=${service}`,
          `${kubectl} exec ${workload} -- grep search /etc/resolv.conf`,
        ),
        shows: new RegExp(namespace),
      },
      {
        text: `A short name is completed from the pod's search list, which has only the pod's own namespace. A Service elsewhere needs its namespace in the name: ${service}.${namespace}, or ${fullName}.`,
      },
    ],

    fixes: [
      {
        title: 'Put the namespace in the name',
        run: setEnv(`REDIS_URL=${urlOf(fullName)}`),
        tradeoff: 'The setting says where the cache is. The pods are replaced.',
      },
      {
        title: 'Keep the old name as an ExternalName Service',
        run: apply({
          apiVersion: 'v1',
          kind: 'Service',
          metadata: { name: service, labels: { team: app.team } },
          spec: { type: 'ExternalName', externalName: fullName },
        }),
        tradeoff:
          'It mends every client in the namespace with no restart. Readers must follow one more step to find the cache.',
      },
    ],
    shortcuts: [
      workaround(
        'use its ClusterIP',
        setEnv(
          `REDIS_URL=${urlOf(`$(kubectl -n ${namespace} get service ${service} -o jsonpath='{.spec.clusterIP}')`)}`,
        ),
        'by-name',
      ),
    ],

    lesson: {
      cause: `The API used the short name ${service}, and that Service had moved to the namespace ${namespace}.`,
      blindSpot:
        "The platform team tested from the cache's own namespace, where the short name works. The API's probe does not use the cache.",
      prevention:
        'When you move a Service, leave an ExternalName Service in its place until every client has the new name.',
      docs: docsAt('concepts/services-networking/dns-pod-service'),
    },
  };
};
