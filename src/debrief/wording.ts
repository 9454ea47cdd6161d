// Words that every format of a debrief shares.
import { type Hop, hops } from '../api/scenario.ts';
import { clock } from '../util/text.ts';
import type { Activity } from './activity.ts';
import type { Debrief } from './debrief.ts';

export function objectOf({ resource, name, subresource }: Activity): string {
  return `${resource}${name ? `/${name}` : ''}${subresource ? ` (${subresource})` : ''}`;
}

const done: Record<string, string> = {
  create: 'created',
  update: 'replaced',
  patch: 'patched',
  delete: 'deleted',
  deletecollection: 'deleted all',
};

export function describeChange(change: Activity): string {
  const what = `${change.effect === 'attempt' ? `failed to ${change.verb}` : (done[change.verb] ?? change.verb)} ${objectOf(change)}`;
  const { body } = change;
  return body ? `${what}: ${body.length > 300 ? `${body.slice(0, 300)}…` : body}` : what;
}

export function summaryOf(debrief: Debrief): [string, string][] {
  const { outcome, solvedSeconds, trafficBackSeconds, hintsUsed, score, layers, scenario, seed, faults, over } =
    debrief;
  const after = (seconds: number | null, otherwise: string) =>
    seconds === null ? otherwise : `after ${clock(seconds)}`;
  const sum = score?.parts.map(({ reason, points }) => `${reason} ${points}`).join(', ');
  const seen = layers.map(({ culprits, culpritSeenSeconds }) =>
    culprits.length > 0 ? after(culpritSeenSeconds, 'never') : 'not known: it was on the node',
  );
  const rows: [string, string | false | null][] = [
    [
      'Outcome',
      outcome === 'solved'
        ? `solved ${after(solvedSeconds, '')}`
        : outcome === 'revealed'
          ? 'the answer was shown'
          : outcome,
    ],
    ['Score', score && `${score.points} of 100 (${sum})`],
    ['Culprit first seen', debrief.audited && seen.length > 0 && seen.join('; ')],
    ['Traffic back', after(trafficBackSeconds, 'not seen')],
    ['Hints', String(hintsUsed)],
    ['Play it again', over && `faultdrill play ${scenario}${faults ? ` --faults ${faults}` : ''} --seed ${seed}`],
  ];
  return rows.filter((row): row is [string, string] => Boolean(row[1]));
}

const hopNames: Record<Hop, string> = {
  client: 'Client',
  dns: 'DNS',
  ingress: 'Ingress',
  service: 'Service',
  endpoints: 'Endpoints',
  network: 'Network',
  pod: 'Pod',
  process: 'Process',
  storage: 'Storage',
};

/** A request's path. Not every one has an ingress or storage, so those are drawn only where they broke. */
export function pathOf(broken: Hop[]): { hop: Hop; name: string; broken: boolean }[] {
  const drawn = hops.filter((hop) => broken.includes(hop) || (hop !== 'ingress' && hop !== 'storage'));
  return drawn.map((hop) => ({ hop, name: hopNames[hop], broken: broken.includes(hop) }));
}
