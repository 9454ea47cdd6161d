import type { Fault } from '../../api/fault.ts';
import { type GivenHint, stages, withCommands } from '../../drill/verify/hint.ts';
import { paint, prose } from './print.ts';

const headings = ['This one costs nothing', 'Where to look', 'What the evidence means', 'Why it happens', 'The fix'];

export function hintText({ stage, text }: GivenHint): string {
  const count = stage > 0 ? `Hint ${stage} of ${stages}: ` : '';
  const warning = stage === stages - 1 ? '\nThe next hint for this fault is the fix itself, and costs the most.\n' : '';
  return `${paint('bold', count + headings[stage])}\n\n${prose(text)}\n${warning}`;
}

/** The cause of a fault and its first fix, as `solve` shows them. */
export const answerOf = ({ lesson, fixes: [fix] }: Fault): string =>
  `${lesson.cause}\n\n${withCommands(`${fix.title}:`, fix.run)}`;
