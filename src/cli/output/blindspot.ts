import { fenced, markdown, markdownTable } from '../../debrief/escape.ts';
import type { BlindspotOptions, Experiment, Findings, Observed } from '../../staging/blindspot/blindspot.ts';
import { shadowName } from '../../staging/blindspot/shadow.ts';
import { prose, table } from './print.ts';

const names: Record<keyof Observed, string> = {
  pods: 'Pods Ready',
  endpoints: 'Endpoints',
  rollout: 'Rollout status',
  portForward: 'Port-forward',
  gate: 'Your gate',
  check: 'faultdrill check',
};
const colours = { pass: 'green', fail: 'RED', unknown: 'not seen' };

function rowsOf({ healthy, broken }: Findings): string[][] {
  return (Object.keys(names) as (keyof Observed)[])
    .filter((key) => healthy[key])
    .map((key) => [
      names[key],
      ...[healthy[key], broken[key]].map((signal) => (signal ? `${colours[signal.status]}: ${signal.detail}` : '')),
    ]);
}

export function conclusionOf({ broken, lapse, gate, gateNoticed, mode }: Findings): string {
  if (lapse) return `This run shows nothing, because the fault did not last. ${lapse}`;
  if (broken.check.status !== 'fail') return 'This run shows nothing: `check` did not see the Service fail.';
  const usual = (['pods', 'endpoints', 'rollout', 'portForward'] as const).filter(
    (key) => broken[key].status === 'pass',
  );
  const shown = `While requests went to a closed port, ${usual.length} of the 4 usual signals stayed green, and \`check\` failed.`;
  if (!gate) return shown;
  if (gateNoticed === null) return `${shown} The gate gave no result in time; give a longer --gate-timeout.`;
  if (gateNoticed) return `${shown} Your gate noticed.`;
  if (mode === 'in-place') return `${shown} Your gate did not notice.`;
  const aside = /FAULTDRILL_(SERVICE|URL)/.test(gate) ? '' : ', and this command names neither';
  return `${shown} Your gate did not notice. A gate that ignores FAULTDRILL_SERVICE and FAULTDRILL_URL never meets the shadow${aside}; --in-place tests such a gate on the real Service.`;
}

export function findingsText(findings: Findings): string {
  const { namespace, service, restored } = findings;
  return `\n${table([['', 'HEALTHY', 'BROKEN'], ...rowsOf(findings)])}\n\n${prose(`${conclusionOf(findings)}\n${namespace}/${service}: ${restored.message}`)}`;
}

/** One page, for whoever must approve the new check. */
export function findingsMarkdown(findings: Findings): string {
  const { namespace, service, context, mode, at, closed, gate, restored } = findings;
  const what =
    mode === 'shadow' ? 'A copy of the Service, which nobody calls, was made on the same pods. Its' : "The Service's";
  return [
    `# Would we notice if ${markdown(`${namespace}/${service}`)} refused every request?`,
    conclusionOf(findings).split('`').map(markdown).join('`'),
    '## What was done',
    `On ${markdown(context)}, ${at.slice(0, 16).replace('T', ' ')} UTC. ${what} targetPort was turned to ${closed}, where nothing listens, as happens when a sidecar is removed or a port is renumbered. ${markdown(restored.message)}`,
    '## What was seen',
    markdownTable(['Signal', 'Healthy', 'Broken'], rowsOf(findings)),
    ...(gate ? ['The gate was:', fenced(gate)] : []),
    'Readiness, endpoints and rollout status describe the pods, and port-forward goes straight to one. None of them sends a request through the Service.',
    '## What is proposed',
    'Run this after every deploy, and fail the pipeline if it fails:',
    fenced(`faultdrill check ${namespace}/${service} --wait 60`),
    'It changes nothing of ours. It starts one unprivileged pod, which sends some dozens of requests and removes itself. It needs to create Jobs in the namespace, and to read Services, EndpointSlices, Ingresses, events, pods and their logs.',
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
  const look = `Observe pods, endpoints, rollout status, port-forward${gate ? ', the gate' : ''} and \`check\``;
  return [
    `On ${context}, check that ${namespace}/${service} is healthy, from a short-lived Job.`,
    ...(undo ? [] : [`Make Service ${shadowName(service, id)} on the same pods. ${service} itself is not touched.`]),
    `${look}.`,
    ...(undo
      ? [
          `Start Job faultdrill-restorer-${id}, which may patch only this Service, and wait until it has proved that.`,
          `Turn targetPort ${undo.ports.map(({ targetPort }) => targetPort).join(', ')} of ${service} to ${closed}. Every real request fails, for at most ${ttl} s.`,
        ]
      : [`Turn the shadow's targetPort to ${closed}.`]),
    'Observe it all again.',
    `${undo ? 'Restore the Service, and remove' : 'Remove'} all that was made.`,
  ];
}
