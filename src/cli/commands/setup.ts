import { fetchPrograms, prepareDirectory } from '../../drill/lifecycle/start.ts';
import { kindProvider } from '../../environment/kind/provider.ts';
import { nextStepOf, summaryOf } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';
import { artifactsFor } from './shared/drill-options.ts';

export async function run(context: CommandContext): Promise<void> {
  const { directory } = context;
  const progress = progressFor(context);
  const artifacts = artifactsFor(context, progress);
  const options = { directory, progress, provider: kindProvider({ directory, progress, artifacts }) };
  await prepareDirectory(options);
  // A mirror may have only the images above, and the drills that need no others must still be ready.
  const hasPrograms = await fetchPrograms(options).then(
    () => true,
    (error) => void progress.note(`The real programs could not be fetched. ${summaryOf(error)} ${nextStepOf(error)}`),
  );
  const { tools, images, kubernetes } = await artifacts();
  const fetched = hasPrograms ? Object.values(images) : [images.app, images.toolbox, images.ingress];
  const exception = hasPrograms ? '' : ', except for the drills that run real programs';
  const value = { supply: tools.supply, kubernetes, images: fetched.map(({ name }) => name) };
  const flag = context.options.kubernetes ? ` --kubernetes ${kubernetes}` : '';
  printResult(
    context,
    value,
    () =>
      `Setup is complete, with the ${tools.supply} supply. \`faultdrill play${flag}\` now works without a network${exception}.`,
  );
}
