import { commandsFor, type FaultMaker, isSubset, lines, liveTemplate, resolveTarget } from 'faultdrill';
import { clientLog, debug, docsAt } from '../_shared/hints.ts';
import { requireClient } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { onlyCallers } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { service } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const { kubectl, patchPod } = commandsFor(params, app);
  const isNone = params.draw.pick('policy', [false, true]);
  const wrong = isNone ? { dnsPolicy: 'None', dnsConfig: { nameservers: ['127.0.0.53'] } } : { dnsPolicy: 'Default' };
  const workload = `${client.kind.toLowerCase()}/${client.name}`;
  const withAddress = (spec: object, of: string) =>
    patchPod(spec, client.name).replace('ADDRESS', `'$(${of} -o jsonpath='{.spec.clusterIP}')'`);

  return {
    id: 'dns-policy',
    hop: 'dns',
    culprits: [{ kind: client.kind, name: client.name }],
    spoilers: /dnsPolicy|resolv\.conf/i,

    breakManifests: (manifests) => void Object.assign(manifests.template(client.name).spec, wrong),
    present: async (context) => isSubset((await liveTemplate(context, client.name))?.spec, wrong),
    symptom: `only ${client.name} could not resolve names`,
    symptoms: onlyCallers(['name not resolved']),

    hints: [
      {
        text: `${service} works, and only ${client.name} has a problem. Its log says at which step a call fails.`,
        ...clientLog(app, params, /not resolved|ENOTFOUND|EAI_AGAIN/),
      },
      {
        text: "Other pods can look up that name, so the cluster's DNS works. See whether this pod asks it at all.",
        run: lines(
          'kubectl -n kube-system get service kube-dns || true',
          debug(params, client, 'cat /etc/resolv.conf'),
        ),
        shows: /nameserver/,
      },
      {
        text: isNone
          ? 'The pod has `dnsPolicy: None`, so its resolv.conf has only what its dnsConfig lists. That is a resolver on loopback, which this pod does not have.'
          : "The pod has `dnsPolicy: Default`. Despite its name, that is not the default. It gives the pod the node's resolv.conf, which knows no Service.",
        run: `${kubectl} get ${workload} -o yaml | grep -i -A 2 ' dns'`,
        shows: /dnsPolicy: (None|Default)/,
      },
    ],

    fixes: [
      {
        title: 'Use the ClusterFirst policy',
        run: patchPod({ dnsPolicy: 'ClusterFirst', dnsConfig: null }, client.name),
        tradeoff: "The cluster's DNS answers for Services, and passes all other names on.",
      },
    ],
    shortcuts: [
      workaround(
        'write the address into the hosts file',
        withAddress({ hostAliases: [{ ip: 'ADDRESS', hostnames: [service] }] }, `${kubectl} get service ${service}`),
        'lasts',
      ),
    ],

    lesson: {
      cause: `${client.name} had \`dnsPolicy: ${wrong.dnsPolicy}\`, so it did not ask the cluster's DNS, and no name of a Service could be found.`,
      blindSpot: 'The pod was Ready, and a lookup from any test pod worked, because that pod had the usual policy.',
      prevention:
        'Leave dnsPolicy out unless you need it. Test from inside the pod that fails, with `kubectl debug`, and not from a new one.',
      docs: docsAt('concepts/services-networking/dns-pod-service'),
    },
  };
};
