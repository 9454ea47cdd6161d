import { fenced, markdown, markdownTable } from '../../debrief/escape.ts';
import type { BlindspotOptions, BlindspotResult, Experiment, Observation } from '../../staging/blindspot/blindspot.ts';
import { shadowName } from '../../staging/blindspot/shadow.ts';
import { prose, table } from './print.ts';

const signalNames: Record<keyof Observation, string> = {
  pods: 'Pods Ready',
  endpoints: 'Endpoints',
  rollout: 'Rollout status',
  portForward: 'Port-forward',
  gate: 'Your gate',
  check: 'faultdrill check',
};
const statusLabels = { pass: 'green', fail: 'RED', unknown: 'not seen' };

function rowsOf({ healthy, broken }: BlindspotResult): string[][] {
  return (Object.keys(signalNames) as (keyof Observation)[])
    .filter((key) => healthy[key])
    .map((key) => [
      signalNames[key],
      ...[healthy[key], broken[key]].map((signal) =>
        signal ? `${statusLabels[signal.status]}: ${signal.detail}` : '',
      ),
    ]);
}

export function conclusionOf({ broken, lapse, gate, gateNoticed, mode }: BlindspotResult): string {
  if (lapse) return `This run is inconclusive, because the fault disappeared too early. ${lapse}`;
  if (broken.check.status !== 'fail') return 'This run is inconclusive, because `check` did not see the Service fail.';
  const stillGreen = (['pods', 'endpoints', 'rollout', 'portForward'] as const).filter(
    (key) => broken[key].status === 'pass',
  );
  const summary = `While requests went to a closed port, ${stillGreen.length} of the 4 usual signals stayed green, and \`check\` failed.`;
  if (!gate) return summary;
  if (gateNoticed === null) return `${summary} The gate gave no result in time. Use a longer --gate-timeout.`;
  if (gateNoticed) return `${summary} Your gate noticed.`;
  if (mode === 'in-place') return `${summary} Your gate did not notice.`;
  const note = /FAULTDRILL_(SERVICE|URL)/.test(gate) ? '' : ', and this command mentions neither';
  return `${summary} Your gate did not notice. A gate reaches the shadow Service only if it uses FAULTDRILL_SERVICE or FAULTDRILL_URL${note}. To test a gate that uses neither, add --in-place.`;
}

export function resultText(result: BlindspotResult): string {
  const { namespace, service, restored } = result;
  return `\n${table([['', 'HEALTHY', 'BROKEN'], ...rowsOf(result)])}\n\n${prose(`${conclusionOf(result)}\n${namespace}/${service}: ${restored.message}`)}`;
}

/** A one-page report for the person who must approve the new check. */
export function resultMarkdown(result: BlindspotResult): string {
  const { namespace, service, context, mode, at, closed, gate, restored } = result;
  const what =
    mode === 'shadow' ? 'A copy of the Service was created, with the same pods and no clients. Its' : "The Service's";
  return [
    `# Would we notice if ${markdown(`${namespace}/${service}`)} refused every request?`,
    conclusionOf(result).split('`').map(markdown).join('`'),
    '## What was done',
    `On ${markdown(context)}, ${at.slice(0, 16).replace('T', ' ')} UTC. ${what} targetPort was set to ${closed}, where nothing listens, as happens when a sidecar is removed or a port is renumbered. ${markdown(restored.message)}`,
    '## What was seen',
    markdownTable(['Signal', 'Healthy', 'Broken'], rowsOf(result)),
    ...(gate ? ['The gate was:', fenced(gate)] : []),
    'Readiness, endpoints and rollout status describe the pods, and port-forward goes straight to one. None of them sends a request through the Service.',
    '## What is proposed',
    'Run this after every deploy, and fail the pipeline if it fails:',
    fenced(`faultdrill check ${namespace}/${service} --wait 60`),
    'The check changes no existing object. It starts one unprivileged pod, which sends a few dozen requests and is then deleted. It needs permission to create Jobs in the namespace, and to read Services, EndpointSlices, Ingresses, events, pods and their logs.',
  ].join('\n\n');
}

export function planOf({ entry, closed }: Experiment, { gate, ttl }: BlindspotOptions): string[] {
  const {
    id,
    service,
    undo,
    namespaces: [namespace],
    context,
  } = entry;
  const observe = `Observe pods, endpoints, rollout status, port-forward${gate ? ', the gate' : ''} and \`check\``;
  return [
    `On ${context}, check that ${namespace}/${service} is healthy, from a short-lived Job.`,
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
