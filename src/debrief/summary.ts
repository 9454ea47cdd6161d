import { clock } from '../util/text.ts';
import type { Debrief } from './debrief.ts';

/** The rows at the top of a debrief, as pairs of a name and a value. */
export function summaryOf(debrief: Debrief): [string, string][] {
  const { outcome, solvedSeconds, trafficBackSeconds, hintsUsed, score, layers, scenario, seed, faults, over } =
    debrief;
  const after = (seconds: number | null, otherwise: string) =>
    seconds === null ? otherwise : `after ${clock(seconds)}`;
  const sum = score?.parts.map(({ reason, points }) => `${reason} ${points}`).join(', ');
  const seen = layers.map(({ culprits, culpritSeenSeconds }) =>
    culprits.length > 0 ? after(culpritSeenSeconds, 'never') : 'not known, because the fault was on the node',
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
