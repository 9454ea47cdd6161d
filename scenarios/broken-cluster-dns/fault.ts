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
import { debug } from '../_shared/hints.ts';
import { requireClient } from '../_shared/requirements.ts';

const system = 'kubectl -n kube-system';
const restartDns = `${system} rollout restart deployment/coredns`;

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
        // kubeadm's Corefile would send Service names to the user's own resolver, which may be silent or answer anything.
        .replace(/^( *)forward .*\{$/m, '$&\n$1   except cluster.local');
      await kube.patch('ConfigMap', 'coredns', { data: { Corefile } });
      await waitFor('CoreDNS to take the change', async () => {
        if (await resolves(context, zone)) return undefined;
        // A pod that starts at once can still be given the kubelet's old copy.
        if (await resolves(context, 'cluster.local')) {
          for (const { metadata } of (await kube.list('Pod', { 'k8s-app': 'kube-dns' })).filter(isReady))
            await kube.remove('Pod', metadata.name);
        }
        return 'it has not';
      });
    },
    present,
    async pending(context) {
      if (await present(context)) return undefined;
      const deployment = await context.kube.in('kube-system').get('Deployment', 'coredns');
      const rolling = deployment && unfinished(deployment);
      if (rolling) return { what: rolling };
      return (await resolves(context, 'cluster.local'))
        ? undefined
        : { what: 'the DNS server has not loaded its new configuration', nudge: restartDns };
    },
    checks: [dnsName(service)],
    symptoms: { 'cluster-ip': 'passes', name: /no address/, callers: /not resolved|timed out/ },

    hints: [
      {
        text: 'The Service answers at its address, and its name does not resolve. Is it this one name, or all of them? Try one that every cluster has.',
        run: debug(params, client, 'dig kubernetes.default.svc.cluster.local | grep status'),
        shows: /SERVFAIL|NXDOMAIN|REFUSED/,
      },
      {
        text: 'The DNS server replies, so it is up and reachable. It just knows no Service. Its pods are CoreDNS, and its configuration is a ConfigMap.',
        run: `${system} get configmap coredns -o jsonpath='{.data.Corefile}'`,
        shows: new RegExp(`kubernetes ${zone}`),
      },
      {
        text: `The kubernetes plugin serves the zone ${zone}, while the kubelet tells every pod to search cluster.local. CoreDNS reloads by itself within a minute or so; a restart is quicker.`,
      },
    ],

    fixes: [
      {
        title: 'Put the zone back, and restart CoreDNS',
        run: lines(
          `${system} get configmap coredns -o yaml | sed 's/kubernetes ${zone}/kubernetes cluster.local/' | kubectl replace -f -`,
          restartDns,
        ),
        tradeoff: 'It restores what every pod expects.',
      },
      {
        title: 'Serve both zones, and restart CoreDNS',
        run: lines(
          `${system} get configmap coredns -o yaml | sed 's/kubernetes ${zone}/kubernetes cluster.local ${zone}/' | kubectl replace -f -`,
          restartDns,
        ),
        tradeoff: 'Safe if something has begun to use the new zone.',
      },
    ],
    shortcuts: [
      {
        title: 'add hostAliases to the client',
        run: patchPod({ hostAliases: [{ ip: 'ADDRESS', hostnames: [service] }] }, client.name).replace(
          'ADDRESS',
          `'${address}'`,
        ),
        verdict: 'broken',
        caughtBy: 'name',
      },
    ],

    lesson: {
      cause: `An edit to CoreDNS's configuration changed its zone from cluster.local to ${zone}, so no Service name resolved.`,
      blindSpot:
        'The configuration was valid, so CoreDNS stayed Ready. Probes and anything else that dials an address were unaffected.',
      prevention: 'Keep the Corefile in version control, and resolve a Service name from a pod after each change.',
    },
  };
};
