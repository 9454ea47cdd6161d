import { isCancel, select } from '@clack/prompts';
import { openCatalogue } from '../../catalogue/catalogue.ts';
import type { Learning } from '../../debrief/learning.ts';
import { type Current, currentDrill } from '../../drill/store/current.ts';
import { eventsOf } from '../../drill/store/events.ts';
import { exit } from '../../util/problem.ts';
import { escapeControls } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { briefingText } from '../output/drill.ts';
import { learningIn } from './shared/learning.ts';
import * as shell from './shell.ts';
import * as start from './start.ts';

const [resume, browse] = [Symbol('resume'), Symbol('browse')];

export async function run(context: CommandContext, named?: string): Promise<number> {
  const catalogue = await openCatalogue(context.options.scenarios);
  const offer = async () => {
    const learning = learningIn(context, catalogue);
    return context.terminal && !context.options.yes ? pick(context, learning) : learning.next.id;
  };
  const choice = named ?? (await offer());
  if (choice === resume) console.log(briefingText(currentDrill(context.directory)));
  else if (typeof choice === 'string') await start.begin(context, catalogue, choice, !context.terminal);
  else return exit.ok;
  // The status of the player's last command says nothing about the drill.
  if (context.terminal) await shell.run(context);
  return exit.ok;
}

/** A scenario's id, `resume`, or another symbol if the player cancels. Only titles are shown, since an id names the fault. */
async function pick(context: CommandContext, { next, tracks }: Learning): Promise<string | symbol> {
  const unsolved = unsolvedDrill(context);
  const first = await select<string | symbol>({
    message: 'What would you like to play?',
    options: [
      ...(unsolved ? [{ value: resume, label: `Go on with: ${escapeControls(unsolved.started.title)}` }] : []),
      {
        value: next.id,
        label: `Next: ${escapeControls(next.title)}`,
        hint: `${next.track}, about ${next.minutes} min`,
      },
      { value: browse, label: 'Choose from the tracks' },
      ...(next.id === 'mystery' ? [] : [{ value: 'mystery', label: 'A mystery outage' }]),
    ],
  });
  if (first !== browse) return first;
  const options = tracks.map((track) => ({
    value: track,
    label: track.title,
    hint: `${track.solved} of ${track.steps.length} solved`,
  }));
  const track = await select({ message: 'Which track?', options });
  if (isCancel(track)) return track;
  return select({
    message: 'Which outage?',
    initialValue: track.steps.find(({ solved }) => !solved)?.id,
    options: track.steps.map(({ id, title, minutes, solved }) => ({
      value: id,
      label: escapeControls(title) + (solved ? ' (solved)' : ''),
      hint: `about ${minutes} min`,
    })),
  });
}

function unsolvedDrill({ directory }: CommandContext): Current | undefined {
  try {
    const current = currentDrill(directory);
    return eventsOf(current.events, 'verified').at(-1)?.status === 'solved' ? undefined : current;
  } catch {
    // Whatever is wrong with the last drill, a new one can be started.
    return undefined;
  }
}
