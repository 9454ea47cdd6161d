import { reselect } from '../../../catalogue/catalogue.ts';
import { type RunningDrill, reconnectDrill } from '../../../drill/running.ts';
import { type Current, currentDrill } from '../../../drill/store/current.ts';
import type { CommandContext } from '../../context.ts';

/** Loads the current drill, and connects to its cluster. */
export async function openDrill({ directory, options }: CommandContext): Promise<Current & { drill: RunningDrill }> {
  const current = currentDrill(directory);
  const { scenario } = await reselect(current.started, options.scenarios);
  return { ...current, drill: await reconnectDrill(current, scenario) };
}
