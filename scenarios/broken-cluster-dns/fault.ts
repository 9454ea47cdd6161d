import {
  commandsFor,
  type DrillContext,
  dnsName,
  type FaultMaker,
  isReady,
  lines,
  resolveTarget,
  unfinished,
  waitFor,
} from 'faultdrill';
import { debug, docsAt } from '../_shared/hints.ts';
import { requireClient, unlessIn } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const system = 'kubectl -n kube-system';
const restartDns = `${system} rollout restart deployment/coredns`;
const editCorefile = (script: string): string =>
  `${system} get configmap coredns -o yaml | sed '${script}' | kubectl replace -f -`;

const corefile = async ({ kube }: DrillContext): Promise<string> =>
  (await kube.in('kube-system').get('ConfigMap', 'coredns'))?.data?.Corefile ?? '';
const present = async (context: DrillContext): Promise<boolean> =>
  !/kubernetes.* cluster\.local\b/.test(await corefile(context));

async function resolves({ send }: DrillContext, zone: string): Promise<boolean> {
  const [reply] = await send([{ protocol: 'dns', host: `kubernetes.default.svc.${zone}`, port: 53, timeoutMs: 500 }]);
  return reply?.outcome === 'answered';
}

export const fault: FaultMaker = (app, params) => {
  const { service } = resolveTarget(app);
  const client = requireClient(app);
  const { kubectl, patchPod } = commandsFor(params, app);
  const zone = params.draw.pick('zone', ['cluster.internal', 'clusterlocal', 'cluster.lcoal']);
  const address = `$(${kubectl} get service ${service} -o jsonpath='{.spec.clusterIP}')`;

  return {
    id: 'broken-cluster-dns',
    needs: ['cluster'],
    hop: 'dns',
    culprits: [{ kind: 'ConfigMap', name: 'coredns', namespace: 'kube-system' }],
    repairs: [{ kind: 'Deployment', name: 'coredns', namespace: 'kube-system' }],
    spoilers: /coredns|corefile/i,

    async beforeWorkloads(context) {
      const kube = context.kube.in('kube-system');
      const Corefile = (await corefile(context))
        .replace('kubernetes cluster.local', `kubernetes ${zone}`)
        // Do not forward Service names to the user's resolver, which may time out or return any address.
        .replace(/^( *)forward .*\{$/m, '$&\n$1   except cluster.local');
      await kube.patch('ConfigMap', 'coredns', { data: { Corefile } });
      await waitFor('CoreDNS to load the new Corefile', async () => {
        if (await resolves(context, zone)) return undefined;
        // A pod that starts immediately can still get the old Corefile from the kubelet's cache.
        if (await resolves(context, 'cluster.local')) {
          for (const { metadata } of (await kube.list('Pod', { 'k8s-app': 'kube-dns' })).filter(isReady))
            await kube.remove('Pod', metadata.name);
        }
        return 'it does not serve the new zone yet';
      });
    },
    present,
    async pending(context) {
      if (await present(context)) return undefined;
      const deployment = await context.kube.in('kube-system').get('Deployment', 'coredns');
      // Without a DNS server, there is nothing to wait for.
      if (!deployment || deployment.spec.replicas === 0) return undefined;
      const rolling = unfinished(deployment);
      if (rolling) return { what: rolling };
      return (await resolves(context, 'cluster.local'))
        ? undefined
        : { what: 'the DNS server has not loaded its new configuration', nudge: restartDns };
    },
    checks: unlessIn(app, dnsName(service)),
    symptom: 'names did not resolve',
    symptoms: { 'cluster-ip': 'passes', name: ['name not resolved'], callers: ['name not resolved', 'timed out'] },

    hints: [
      {
        text: 'The Service answers at its ClusterIP, but its name does not resolve. Does DNS fail for this name only, or for all Services? Look up a name that exists in every cluster.',
        run: debug(params, client, 'dig kubernetes.default.svc.cluster.local | grep status'),
        shows: /SERVFAIL|NXDOMAIN|REFUSED/,
      },
      {
        text: "The DNS server replies, so it is running and reachable, but it does not resolve any Service name. The cluster's DNS server is CoreDNS, and its configuration is in a ConfigMap.",
        run: `${system} get configmap coredns -o jsonpath='{.data.Corefile}'`,
        shows: new RegExp(`kubernetes ${zone}`),
      },
      {
        text: `CoreDNS's kubernetes plugin serves the zone ${zone}, but the kubelet configures every pod to search cluster.local. After you edit the ConfigMap, CoreDNS can take up to two minutes to reload it. A restart is faster.`,
      },
    ],

    fixes: [
      {
        title: 'Change the zone back to cluster.local, and restart CoreDNS',
        run: lines(editCorefile(`s/kubernetes ${zone}/kubernetes cluster.local/`), restartDns),
        tradeoff: 'CoreDNS again serves the zone that every pod searches.',
      },
      {
        title: 'Serve both zones, and restart CoreDNS',
        run: lines(editCorefile(`s/kubernetes ${zone}/kubernetes cluster.local ${zone}/`), restartDns),
        tradeoff: 'This is the safer fix if some clients already use the new zone.',
      },
    ],
    shortcuts: [
      workaround(
        'serve cluster.local for some namespaces only',
        lines(
          editCorefile(
            `s/kubernetes ${zone}.*/kubernetes cluster.local {\\\n           namespaces default ${params.namespace}/`,
          ),
          restartDns,
        ),
        'components',
      ),
      stillBroken(
        'add hostAliases to the client',
        patchPod({ hostAliases: [{ ip: 'ADDRESS', hostnames: [service] }] }, client.name).replace(
          'ADDRESS',
          `'${address}'`,
        ),
        'name',
      ),
    ],

    lesson: {
      cause: `An edit to the CoreDNS configuration changed its zone from cluster.local to ${zone}, so pods could not resolve any Service name.`,
      blindSpot:
        'The configuration was valid, so the CoreDNS pods stayed Ready. Readiness probes connect to an IP address and do not use DNS, so they still passed.',
      prevention: 'Keep the Corefile in version control, and resolve a Service name from a pod after each change.',
      docs: docsAt('tasks/administer-cluster/dns-debugging-resolution'),
    },
  };
};
