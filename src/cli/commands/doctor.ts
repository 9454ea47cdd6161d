import { blockers, supplies } from '../../cluster/choose.ts';
import type { Finding } from '../../cluster/supply.ts';
import { exit } from '../../kit/problem.ts';
import type { Context } from '../context.ts';
import { answer, paint, wrap } from '../print.ts';

const marks = { ok: ['green', 'ok  '], warning: ['yellow', 'note'], blocker: ['red', 'STOP'] } as const;

export async function run(context: Context): Promise<number> {
  const asked = supplies.filter(({ name }) => (context.options.supply ?? name) === name);
  const examined = await Promise.all(
    asked.map(async ({ name, examine }) => {
      const findings = await examine(context.home, context.options.kubernetes);
      return { name, usable: blockers(findings).length === 0, findings };
    }),
  );
  const chosen = examined.find(({ usable }) => usable)?.name ?? null;
  const sections = examined.map(({ name, usable, findings }) =>
    [paint('bold', `The ${name} supply ${usable ? 'can' : 'cannot'} be used.`), ...findings.map(lineOf)].join('\n'),
  );
  const closing = chosen
    ? `Drills will use the ${chosen} supply.`
    : 'No cluster can run here until one supply is mended.';
  answer(context, { supply: chosen, supplies: examined }, () => [...sections, closing].join('\n\n'));
  return chosen ? exit.ok : exit.environment;
}

function lineOf({ level, what, cure }: Finding): string {
  const [colour, mark] = marks[level];
  return `  ${paint(colour, mark)}  ${wrap(cure ? `${what}\n${cure}` : what, 8)}`;
}
