import { prepareDirectory } from '../../drill/lifecycle/start.ts';
import { kindProvider } from '../../environment/kind/provider.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';
import { artifactsFor } from './shared/drill-options.ts';

export async function run(context: CommandContext): Promise<void> {
  const { directory } = context;
  const progress = progressFor(context);
  const artifacts = artifactsFor(context, progress);
  await prepareDirectory({ directory, progress, provider: kindProvider({ directory, progress, artifacts }) });
  const { tools, images, kubernetes } = await artifacts();
  const value = { supply: tools.supply, kubernetes, images: Object.values(images).map(({ name }) => name) };
  const flag = context.options.kubernetes ? ` --kubernetes ${kubernetes}` : '';
  printResult(
    context,
    value,
    () => `Setup is complete, with the ${tools.supply} supply. \`faultdrill play${flag}\` now works without a network.`,
  );
}
