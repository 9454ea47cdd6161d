import { commandsFor, type FaultMaker, lines, resolveTarget } from 'faultdrill';
import { ingressRulesFault } from '../_faults/policies.ts';
import { docsAt, logsOf } from '../_shared/hints.ts';
import { backOffice, ingressPolicy, podsOf, policy, targetRule } from '../_shared/policies.ts';
import { requireClient } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { name, port } = resolveTarget(app);
  const client = requireClient(app).name;
  const { kubectl, apply, patch } = commandsFor(params, app);
  const own = ingressPolicy(app, name, []).metadata.name;
  const oldName = params.draw.pick('old name', [`${client}-v1`, `legacy-${client}`, 'gateway']);
  const setRules = (ingress: object[]) =>
    patch(`networkpolicy/${own}`, [{ op: 'replace', path: '/spec/ingress', value: ingress }]);
  const fromPeer = (peer: object) => setRules([{ ...targetRule(app, backOffice), from: [podsOf(backOffice), peer] }]);

  return {
    ...ingressRulesFault(app, [targetRule(app, backOffice, oldName)]),
    id: 'default-deny',
    spoilers: /NetworkPolic|allow list/i,
    symptom: `the connections of ${client} timed out`,

    hints: [
      {
        text: `${name} answers the checks, so it is up. Read what ${client} sees when it connects. A refusal and a timeout have different causes.`,
        ...logsOf(params, client, /time(d )?out|ETIMEDOUT/),
      },
      {
        text: `A timeout means that packets are dropped, and here that depends on who sends them. Once any NetworkPolicy selects a pod, only the traffic that some policy lists gets in. See which ones select ${name}.`,
        run: lines(`${kubectl} get networkpolicies`, `${kubectl} describe networkpolicy ${own}`),
        shows: new RegExp(`app=${oldName}`),
      },
      {
        text: `The allow list of ${name} has ${backOffice} and ${oldName}, but the pods that call it have the label app=${client}. Let those in on port ${port}. Keep ${backOffice}, and let nobody else in.`,
        run: `${kubectl} get pods -l app=${client} --show-labels`,
        shows: new RegExp(`app=${client}`),
      },
    ],

    fixes: [
      {
        title: `Put ${client} in place of the caller that no longer exists`,
        run: setRules([targetRule(app, backOffice, client)]),
        tradeoff: 'One policy says who may call, and no unused label is left that another pod could take.',
      },
      {
        title: `Add a policy for ${client}`,
        run: apply(
          policy(`allow-${client}-to-${name}`, app.team, { ...podsOf(name), ingress: [targetRule(app, client)] }),
        ),
        tradeoff:
          'Policies add up, so this cannot lock anyone out. The old entry stays, and readers must look in two places.',
      },
    ],
    shortcuts: [
      workaround('delete the policies', `${kubectl} delete networkpolicy --all`, 'denied'),
      stillBroken(
        "delete only the target's policy",
        `${kubectl} delete networkpolicy ${own}`,
        app.checks.some(({ id }) => id === 'callers') ? 'callers' : 'node-port',
      ),
      workaround('allow the whole namespace', fromPeer({ podSelector: {} }), 'denied'),
      workaround(
        'allow that label in every namespace',
        fromPeer({ ...podsOf(client), namespaceSelector: {} }),
        'denied',
      ),
      workaround('replace the whole list', setRules([targetRule(app, client)]), 'allowed'),
    ],

    lesson: {
      cause: `The namespace denies all traffic that no NetworkPolicy lists, and the allow list of ${name} had ${oldName} where ${client} was needed.`,
      blindSpot:
        "A dropped packet leaves no event and no log line at the receiver. The kubelet's probes come from the node, which is always allowed, and monitoring had a policy of its own.",
      prevention:
        'Keep a policy beside the workloads that it names, and test it from a pod with the real labels: one connection that must work, and one that must not.',
      docs: docsAt('concepts/services-networking/network-policies'),
    },
  };
};
