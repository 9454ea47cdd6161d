import { blockers, supplies } from '../../cluster/supplies/choose.ts';
import type { Finding } from '../../cluster/supplies/supply.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { paint, printResult, wrap } from '../output/print.ts';

const marks = { ok: ['green', 'ok  '], warning: ['yellow', 'note'], blocker: ['red', 'STOP'] } as const;

export async function run(context: CommandContext): Promise<number> {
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
  printResult(context, { supply: chosen, supplies: examined }, () => [...sections, closing].join('\n\n'));
  return chosen ? exit.ok : exit.environment;
}

function lineOf({ level, what, cure }: Finding): string {
  const [colour, mark] = marks[level];
  return `  ${paint(colour, mark)}  ${wrap(cure ? `${what}\n${cure}` : what, 8)}`;
}
