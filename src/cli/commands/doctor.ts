import { blockers, supplies } from '../../cluster/supplies/choose.ts';
import { examineFiles } from '../../drill/store/examine.ts';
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
  const files = examineFiles(context.home);
  const report = { supply: examined.find(({ usable }) => usable)?.name ?? null, supplies: examined, files };
  printResult(context, report, () => doctorText(report));
  return report.supply && blockers(files).length === 0 ? exit.ok : exit.environment;
}
