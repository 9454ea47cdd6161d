import { blockers, supplies } from '../../cluster/supplies/choose.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { doctorText } from '../output/doctor.ts';
import { printResult } from '../output/print.ts';

export async function run(context: CommandContext): Promise<number> {
  const selected = supplies.filter(({ name }) => (context.options.supply ?? name) === name);
  const examined = await Promise.all(
    selected.map(async ({ name, examine }) => {
      const findings = await examine(context.home, context.options.kubernetes);
      return { name, usable: blockers(findings).length === 0, findings };
    }),
  );
  const report = { supply: examined.find(({ usable }) => usable)?.name ?? null, supplies: examined };
  printResult(context, report, () => doctorText(report));
  return report.supply ? exit.ok : exit.environment;
}
