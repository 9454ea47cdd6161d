import type { BlindspotOptions, Experiment } from '../../staging/blindspot/experiment.ts';
import { conclusionOf, namedGates, skippedNotes, tableOf } from '../../staging/blindspot/findings.ts';
import type { BlindspotResult } from '../../staging/blindspot/result.ts';
import { shadowName } from '../../staging/blindspot/shadow.ts';
import { prose, table } from './print.ts';

export function resultText(result: BlindspotResult, proposed: string | null): string {
  const { namespace, service, restored, broken } = result;
  const { head, rows } = tableOf(result, { isNarrow: true });
  const key = [
    'Fwd is `kubectl port-forward`, to a pod or to svc/NAME.',
    ...namedGates(result).map((pair) => pair.join(': ')),
  ];
  const lines = [
    ...(broken ? [] : [...key, ...skippedNotes(result), '']),
    conclusionOf(result),
    ...(proposed ? ['To close the gap, run this after every deploy:', `    ${proposed}`] : []),
    `${namespace}/${service}: ${restored.message}`,
  ];
  return `\n${table([head.map((name) => name.toUpperCase()), ...rows])}\n\n${prose(lines.join('\n'))}`;
}

export function planOf({ entry, closed }: Experiment, { gates, ttl, faults }: BlindspotOptions): string[] {
  const {
    id,
    service,
    undo,
    namespaces: [namespace],
    context,
  } = entry;
  const observe = `Observe pods, endpoints, rollout status, port-forward${gates.length > 0 ? ', your gates' : ''} and \`check\``;
  const first = `On ${context}, check that ${namespace}/${service} is healthy, from a short-lived Job.`;
  if (faults)
    return [
      first,
      `Create a shadow: a Service with no clients, and up to three small pods that forward to ${service}. ${service} itself is not changed.`,
      `${observe}. Delete the shadow.`,
      ...faults.map(({ id, title }) => `Do the same with a shadow that has ${title} (${id}).`),
    ];
  return [
    first,
    ...(undo
      ? []
      : [`Create Service ${shadowName(service, id)}, which selects the same pods. ${service} itself is not changed.`]),
    `${observe}.`,
    ...(undo
      ? [
          `Start Job faultdrill-restorer-${id}, which may patch only this Service, and wait until it has shown that it can.`,
          `Change targetPort ${undo.ports.map(({ targetPort }) => targetPort).join(', ')} of ${service} to ${closed}. Every real request fails, for at most ${ttl} s.`,
        ]
      : [`Change the shadow Service's targetPort to ${closed}.`]),
    'Observe the same signals again.',
    `${undo ? 'Restore the Service, and delete' : 'Delete'} the objects that this run created.`,
  ];
}
