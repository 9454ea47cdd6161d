import { commandsFor, type FaultMaker, lines, resolveTarget, stillDenied } from 'faultdrill';
import { apiFails, requireApi } from '../_apps/bookshop/api.ts';
import { inPolicyNamed } from '../_faults/policies.ts';
import { docsAt, logsOf } from '../_shared/hints.ts';
import { allows, namespaceNamed, podsOf, policy } from '../_shared/policies.ts';
import { workaround } from '../_shared/shortcuts.ts';

const dnsPods = { podSelector: { matchLabels: { 'k8s-app': 'kube-dns' } } };
const dns = { ...namespaceNamed('kube-system'), ...dnsPods };
const portsFor = (...protocols: string[]) => protocols.map((protocol) => ({ protocol, port: 53 }));
const dnsRule = { to: [dns], ports: portsFor('UDP', 'TCP') };

const mistakes: [[object[], string], ...[object[], string][]] = [
  [[], 'has no rule for DNS'],
  [[{ to: [dns], ports: portsFor('TCP') }], 'allows port 53 only for TCP, and lookups use UDP'],
  [
    [{ ...dnsRule, to: [dnsPods] }],
    'looks for the DNS pods in its own namespace, because that peer has no namespaceSelector',
  ],
];

export const fault: FaultMaker = (app, params) => {
  const { name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, apply, patchPod } = commandsFor(params, app);
  const [wrong, what] = params.draw.pick('mistake', mistakes);
  const own = `allow-from-${name}`;
  const stores = Object.entries({ postgres: 5432, redis: 6379 });
  const policyWith = (rules: object[]) =>
    policy(own, app.team, {
      ...podsOf(name),
      policyTypes: ['Egress'],
      egress: [...stores.map(([store, port]) => ({ to: [podsOf(store)], ports: [{ port }] })), ...rules],
    });
  const aliases = patchPod({ hostAliases: stores.map(([store]) => ({ ip: `<${store}>`, hostnames: [store] })) });

  return {
    ...inPolicyNamed(own),
    id: 'policy-blocks-dns',
    needs: ['cluster'],
    hop: 'dns',
    spoilers: /\bdns\b|port 53/i,

    prepareManifests(manifests) {
      manifests.add(policyWith([dnsRule]));
      // A lookup must fail before the API's own timeout, or its log would not show why.
      manifests.template().spec.dnsConfig = {
        options: [
          { name: 'timeout', value: '1' },
          { name: 'attempts', value: '1' },
        ],
      };
    },
    breakManifests: (manifests) => manifests.add(policyWith(wrong)),
    present: async (context) =>
      !(await allows(
        context,
        'Egress',
        { namespace: 'kube-system', labels: dnsPods.podSelector.matchLabels },
        53,
        'UDP',
      )),
    checks: [stillDenied([{ who: name, from: { labels: { app: name } }, service: 'web' }])],
    symptom: 'the API reached neither of its stores',
    symptoms: apiFails,

    hints: [
      {
        text: 'Both stores answer the checks, and the API fails for both. So look for one step that both connections need.',
        ...logsOf(params, name, /EAI_AGAIN|timeout/),
      },
      {
        text: 'A connection begins with a lookup of the name. Try one from an API pod, and see where it is sent.',
        run: `${kubectl} exec ${workload} -- sh -c 'grep nameserver /etc/resolv.conf; getent hosts postgres || echo "no answer"'`,
        shows: /no answer/,
      },
      {
        text: `The DNS server is a pod in kube-system, so a lookup is outgoing traffic like any other. The API's policy ${what}.`,
        run: lines(
          `${kubectl} describe networkpolicy ${own}`,
          'kubectl -n kube-system get pods -l k8s-app=kube-dns --show-labels',
        ),
        shows: /Allowing egress/,
      },
    ],

    fixes: [
      {
        title: "Allow port 53 to the cluster's DNS pods",
        run: apply(policyWith([dnsRule])),
        tradeoff: 'TCP is there too, because a long answer is asked for again over TCP.',
      },
      {
        title: 'Add a policy that allows port 53 to kube-system',
        run: apply(
          policy('allow-dns', app.team, {
            ...podsOf(name),
            policyTypes: ['Egress'],
            egress: [{ ...dnsRule, to: [namespaceNamed('kube-system')] }],
          }),
        ),
        tradeoff:
          'It does not depend on the labels of the DNS pods. If you widen it to all pods, it also cuts off all their other outgoing traffic.',
      },
    ],
    shortcuts: [
      workaround(
        'write the addresses into the hosts file',
        aliases.replace(
          /<(\w+)>/g,
          (_all, store) => `'$(${kubectl} get service ${store} -o jsonpath='{.spec.clusterIP}')'`,
        ),
        'lasts',
      ),
      workaround('allow all outgoing traffic', apply(policyWith([{}])), 'denied'),
      workaround('delete the policy', `${kubectl} delete networkpolicy ${own}`, 'denied'),
    ],

    lesson: {
      cause: `The API's egress policy ${what}. So the API could not look up the names of the stores that it was allowed to reach.`,
      blindSpot:
        'DNS is on no diagram of the app. The probes are incoming traffic and passed, and a test with an IP address worked.',
      prevention:
        'Start every egress policy from a template that has the DNS rule, and test it by name from a pod with the real labels.',
      docs: docsAt('concepts/services-networking/network-policies'),
    },
  };
};
