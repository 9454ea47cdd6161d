import { type Current, currentDrill } from '../drill/current.ts';
import { openStage, type Stage } from '../drill/stage.ts';
import { scenarioOf } from './catalogue.ts';
import type { Context } from './context.ts';

/** The running drill, connected to its cluster. */
export async function openDrill(context: Context): Promise<Current & { stage: Stage }> {
  const current = currentDrill(context.slot);
  return { ...current, stage: await openStage(current, await scenarioOf(current.started, context.options)) };
}
