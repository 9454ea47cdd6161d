import { commandsFor, type FaultMaker, lines, requires, resolveTarget } from 'faultdrill';
import { ingressRulesFault } from '../_faults/policies.ts';
import { docsAt, logsOf } from '../_shared/hints.ts';
import { backOffice, ingressPolicy, podsOf, targetRule } from '../_shared/policies.ts';
import { requireClient } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { name, service, port, portName, servicePort } = resolveTarget(app);
  requires(port !== servicePort, "a Service port that differs from the container's");
  const client = requireClient(app).name;
  const { kubectl, patch } = commandsFor(params, app);
  const own = ingressPolicy(app, name, []).metadata.name;
  const ruleFor = (ports?: object[]) => ({ from: [podsOf(client)], ports });
  const setPorts = (ports?: object[]) =>
    patch(`networkpolicy/${own}`, [{ op: 'replace', path: '/spec/ingress/1', value: ruleFor(ports) }]);

  return {
    ...ingressRulesFault(app, [targetRule(app, backOffice), ruleFor([{ protocol: 'TCP', port: servicePort }])]),
    id: 'policy-service-port',
    spoilers: /NetworkPolic|Service's port/i,
    symptom: `${client} got no answer from ${name}`,

    hints: [
      {
        text: `The checks reach ${name}, and ${client} does not. Its log shows the address and port that it dials, and how that ends.`,
        ...logsOf(params, client, /time(d )?out|ETIMEDOUT/),
      },
      {
        text: `The packets are dropped. A NetworkPolicy lets ${client} in, but only on one port. Compare that with both ports of the Service.`,
        run: lines(
          `${kubectl} describe networkpolicy ${own}`,
          `${kubectl} describe service ${service} | grep -E 'Port|Endpoints'`,
        ),
        shows: new RegExp(`To Port: ${servicePort}/TCP`),
      },
      {
        text: `The policy has the Service's port, ${servicePort}. A policy is applied at the pod, after the Service has changed the packet's address and port. There the packet is for port ${port}.`,
      },
    ],

    fixes: [
      {
        title: "Allow the pod's port",
        run: setPorts([{ port }]),
        tradeoff: 'The number is now in two places, and they must change together.',
      },
      ...(portName
        ? [
            {
              title: "Allow the pod's port by its name",
              run: setPorts([{ port: portName }]),
              tradeoff: "The name is the container's, not the Service's. The policy follows when the number changes.",
            },
          ]
        : []),
    ],
    shortcuts: [
      workaround('allow every port', setPorts(), 'denied'),
      workaround('allow a wide range of ports', setPorts([{ port: servicePort, endPort: 9999 }]), 'denied'),
    ],

    lesson: {
      cause: `The NetworkPolicy allowed the Service's port, ${servicePort}, and the packets arrived at the pod's port, ${port}.`,
      blindSpot:
        'The policy named the right caller and the port that this caller dials, so it looked right in review. A dropped packet leaves no trace at the receiver.',
      prevention: "Name the container's port, and use that name in the Service and in the policy.",
      docs: docsAt('concepts/services-networking/network-policies'),
    },
  };
};
