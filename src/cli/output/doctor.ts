import type { Finding } from '../../cluster/supplies/supply.ts';
import type { SupplyName } from '../../cluster/tools.ts';
import { paint, wrap } from './print.ts';

export interface DoctorReport {
  /** The supply that drills will use, or null if none is usable. */
  supply: SupplyName | null;
  supplies: { name: SupplyName; usable: boolean; findings: Finding[] }[];
}

const marks = { ok: ['green', 'ok  '], warning: ['yellow', 'note'], blocker: ['red', 'STOP'] } as const;

export function doctorText({ supply, supplies }: DoctorReport): string {
  const sections = supplies.map(({ name, usable, findings }) => {
    const heading = paint('bold', `The ${name} supply ${usable ? 'can' : 'cannot'} be used.`);
    return [heading, ...findings.map(findingText)].join('\n');
  });
  const conclusion = supply
    ? `Drills will use the ${supply} supply.`
    : 'No cluster can run on this machine until you fix the problems of one supply.';
  return [...sections, conclusion].join('\n\n');
}

function findingText({ level, what, cure }: Finding): string {
  const [colour, mark] = marks[level];
  return `  ${paint(colour, mark)}  ${wrap(cure ? `${what}\n${cure}` : what, 8)}`;
}
