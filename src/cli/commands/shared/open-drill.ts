import { scenarioOf } from '../../../catalogue/catalogue.ts';
import { openStage, type RunningDrill } from '../../../drill/running.ts';
import { type Current, currentDrill } from '../../../drill/store/current.ts';
import type { CommandContext } from '../../context.ts';

/** The running drill, connected to its cluster. */
export async function openDrill(context: CommandContext): Promise<Current & { drill: RunningDrill }> {
  const current = currentDrill(context.directory);
  return { ...current, drill: await openStage(current, await scenarioOf(current.started, context.options)) };
}
