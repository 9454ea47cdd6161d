import { openCatalogue } from '../../catalogue/catalogue.ts';
import { type Current, currentDrill } from '../../drill/store/current.ts';
import { eventsOf } from '../../drill/store/events.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { briefingText } from '../output/drill.ts';
import { chooseDrill, resume } from '../prompts/menu.ts';
import { readLearning } from './shared/learning.ts';
import * as shell from './shell.ts';
import { startAndBrief } from './start.ts';

export async function run(context: CommandContext, named?: string): Promise<number> {
  const catalogue = await openCatalogue(context.options.scenarios);
  const choose = async () => {
    const learning = readLearning(context, catalogue);
    if (!context.terminal || context.options.yes) return learning.next.id;
    return chooseDrill(learning, unsolvedDrill(context)?.started.title);
  };
  const choice = named ?? (await choose());
  if (choice === resume) console.log(briefingText(currentDrill(context.directory)));
  else if (typeof choice === 'string') await startAndBrief(context, catalogue, choice, !context.terminal);
  else return exit.ok;
  // The shell's exit status is that of the player's last command, so it is ignored.
  if (context.terminal) await shell.run(context);
  return exit.ok;
}

function unsolvedDrill({ directory }: CommandContext): Current | undefined {
  try {
    const current = currentDrill(directory);
    return eventsOf(current.events, 'verified').at(-1)?.status === 'solved' ? undefined : current;
  } catch {
    // There is no current drill, or it cannot be read. The player can still start a new one.
    return undefined;
  }
}
