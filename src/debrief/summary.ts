import { clock } from '../util/text.ts';
import type { Debrief, FaultDebrief } from './debrief.ts';
import { replayCommand } from './replay.ts';
import { hintCounts, signed } from './score.ts';

/** The rows at the top of a debrief, as pairs of a name and a value. */
export function summaryOf(debrief: Debrief): [string, string][] {
  const { outcome, solvedSeconds, trafficBackSeconds, hintsUsed, score, layers, replay } = debrief;
  const seen = layers.map(describeSighting);
  const rows: [string, string | false | null][] = [
    ['Outcome', outcome === 'revealed' ? 'the answer was shown' : outcome],
    ['Time to mitigate', trafficBackSeconds === null ? 'traffic was not seen to come back' : clock(trafficBackSeconds)],
    ['Time to repair', outcome === 'solved' && solvedSeconds !== null ? clock(solvedSeconds) : 'not solved'],
    [
      'Culprit first seen',
      (debrief.audited || layers.some(({ culpritSeenSeconds }) => culpritSeenSeconds !== null)) &&
        seen.length > 0 &&
        seen.join('; '),
    ],
    ['Hints', hintCounts(hintsUsed, debrief.freeHints)],
    ['Score', score && `${score.points} of 100`],
    ...(score?.parts ?? []).map(({ points, why }): [string, string] => [`${signed(points)} points`, why]),
    ['Play it again', replay && replayCommand(replay)],
  ];
  return rows.filter((row): row is [string, string] => Boolean(row[1]));
}

function describeSighting({ culpritSeenSeconds: seconds, culpritDoubt: doubt }: FaultDebrief): string {
  if (doubt === 'no value') return 'not known, because no single value in an object or a file shows this fault';
  if (doubt === 'estimate')
    return `${seconds === null ? 'not known, because' : `perhaps after ${clock(seconds)}, but`} this log has no record of any output`;
  const unrecorded = 'read with a program whose output was not recorded';
  if (seconds === null)
    return doubt ? `not known, because it was ${unrecorded}` : 'not in the output of any command before the fix';
  return `after ${clock(seconds)}${doubt ? `, or earlier, when it was ${unrecorded}` : ''}`;
}
