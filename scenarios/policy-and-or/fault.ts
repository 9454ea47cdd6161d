import { commandsFor, type FaultMaker, guard, liveService, resolveTarget } from 'faultdrill';
import { ingressRulesFault } from '../_faults/policies.ts';
import { docsAt } from '../_shared/hints.ts';
import {
  accessGuards,
  backOffice,
  ingressPolicy,
  namespaceNamed,
  podsOf,
  targetRule,
  useIngressPolicies,
} from '../_shared/policies.ts';
import { requireClient } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';

const other = 'reporting';

export const fault: FaultMaker = (app, params) => {
  const { name, port } = resolveTarget(app);
  const client = requireClient(app).name;
  const { kubectl, patch } = commandsFor(params, app);
  const own = ingressPolicy(app, name, []).metadata.name;
  const finance = params.draw.pick<object>('selector', [
    namespaceNamed(other),
    { namespaceSelector: { matchLabels: { team: 'finance' } } },
  ]);
  const rulesFrom = (...peers: object[]) => [{ ...targetRule(app), from: [podsOf(backOffice), ...peers] }];
  const setPeers = (...peers: object[]) =>
    patch(`networkpolicy/${own}`, [{ op: 'replace', path: '/spec/ingress', value: rulesFrom(...peers) }]);

  return {
    ...ingressRulesFault(app, rulesFrom({ ...finance, ...podsOf(client) })),
    id: 'policy-and-or',
    spoilers: /NetworkPolic|\bpeer/i,

    prepareManifests(manifests) {
      useIngressPolicies(manifests, app);
      manifests.add({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: other, labels: { team: 'finance' } } });
      manifests.add(ingressPolicy(app, name, rulesFrom(finance, podsOf(client))));
    },
    checks: [
      ...accessGuards(app),
      guard('finance', 'The finance team has its access', async (context) => {
        const host = (await liveService(context))?.spec.clusterIP ?? '';
        const [reply] = await context.send(
          [{ protocol: 'tcp', host, port: app.target.servicePort, send: '', timeoutMs: 5000 }],
          { namespace: other, labels: { app: 'invoices' } },
        );
        return reply?.outcome !== 'answered' && `A pod in ${other} cannot reach ${name}.`;
      }),
    ],
    symptom: `the calls of ${client} hung`,

    hints: [
      {
        text: `The change was about who may reach ${name} on port ${port}. Read the policy as it was written. It seems to list everyone.`,
        run: `${kubectl} get networkpolicy ${own} -o yaml | grep -A 14 ' ingress:'`,
        shows: /namespaceSelector/,
      },
      {
        text: 'Now read it as Kubernetes does. Each "From" is one peer, and a connection must match all of one peer. Count them.',
        run: `${kubectl} describe networkpolicy ${own}`,
        shows: /NamespaceSelector: .*\n +PodSelector/,
      },
      {
        text: `One dash is missing. The two selectors are in one peer, which means a pod with app=${client} that is also in ${other}. There is no such pod. As two peers, they mean either one.`,
      },
    ],

    fixes: [
      {
        title: 'Make them two peers',
        run: setPeers(finance, podsOf(client)),
        tradeoff: `A peer with only a podSelector means the policy's own namespace, so ${client} is let in, and no pod of that name elsewhere.`,
      },
      {
        title: 'Make them two peers, and name the namespace in both',
        run: setPeers(finance, { ...namespaceNamed(params.namespace), ...podsOf(client) }),
        tradeoff:
          'It leaves no doubt for the reader, but the policy must be edited for each namespace that it is copied to.',
      },
    ],
    shortcuts: [
      workaround('allow the whole namespace', setPeers(finance, namespaceNamed(params.namespace)), 'denied'),
      workaround(
        'allow that label in every namespace',
        setPeers(finance, { namespaceSelector: {}, ...podsOf(client) }),
        'denied',
      ),
      workaround('take the new caller out again', setPeers(podsOf(client)), 'finance'),
    ],

    lesson: {
      cause: `The NetworkPolicy had a namespaceSelector and a podSelector in one peer, which means both. Two peers were meant, which means either.`,
      blindSpot:
        'Both forms are valid, and they differ by one dash. The opposite mistake is worse, because it lets too many in and breaks nothing.',
      prevention:
        'Read `kubectl describe` of a policy before you merge it, and test one connection that must work and one that must not.',
      docs: docsAt('concepts/services-networking/network-policies'),
    },
  };
};
