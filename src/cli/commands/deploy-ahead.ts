// The process that `play` starts while its menu is open. It prints a line when it has a cluster, and one with its result.
import { reselect } from '../../catalogue/catalogue.ts';
import { deployAhead } from '../../drill/lifecycle/ahead.ts';
import type { Choice } from '../../drill/store/events.ts';
import { kindProvider } from '../../environment/kind/provider.ts';
import { type Progress, silent } from '../../util/progress.ts';
import { contextOf, type Options } from '../context.ts';
import { artifactsFor, onStop } from './shared/drill-options.ts';

export async function run(input: string): Promise<void> {
  const { options, choice }: { options: Options; choice: Choice } = JSON.parse(input);
  const context = contextOf(options);
  const { directory } = context;
  // The player is asked before anything is built, so that is left to the start itself.
  const progress: Progress = { ...silent, consent: (plan) => Promise.reject(new Error(plan)) };
  const provider = kindProvider({ directory, progress, artifacts: artifactsFor(context, progress) });
  const withCleanEnvironment: typeof provider.withCleanEnvironment = (setUp, needs) =>
    provider.withCleanEnvironment((environment) => {
      console.log('cluster');
      return setUp(environment);
    }, needs);
  const deployed = await deployAhead(
    { directory, progress, onStop, kubernetes: options.kubernetes, provider: { ...provider, withCleanEnvironment } },
    await reselect(choice),
  );
  console.log(JSON.stringify(deployed));
}
