import { randomInt } from 'node:crypto';
import { type Catalogue, openCatalogue } from '../../catalogue/catalogue.ts';
import { startDrill } from '../../drill/lifecycle/start.ts';
import { currentDrill } from '../../drill/store/current.ts';
import type { CommandContext } from '../context.ts';
import { briefingText, statusOf } from '../output/drill.ts';
import { printResult, prose } from '../output/print.ts';
import { drillOptionsFor } from './shared/drill-options.ts';

export async function run(context: CommandContext, id: string): Promise<void> {
  await startAndBrief(context, await openCatalogue(context.options.scenarios), id, true);
}

export async function startAndBrief(
  context: CommandContext,
  catalogue: Catalogue,
  id: string,
  showShellCommand: boolean,
): Promise<void> {
  const { seed = randomInt(1, 100_000), faults, pool } = context.options;
  const selection = catalogue.select({ scenario: id, seed, faults, pool, shared: Boolean(context.options.context) });
  await startDrill(await drillOptionsFor(context), selection);
  const current = currentDrill(context.directory);
  const flag = context.directory.name === 'default' ? '' : ` --drill ${context.directory.name}`;
  const next = `The outage is confirmed. \`faultdrill shell${flag}\` opens a shell for this drill, with the commands \`hint\` and \`verify\`.`;
  printResult(context, statusOf(current), () => briefingText(current) + (showShellCommand ? `\n${prose(next)}` : ''));
}
