import { isCancel, select } from '@clack/prompts';
import { scenarios } from '../../../scenarios/index.ts';
import { type Current, currentDrill } from '../../drill/current.ts';
import { eventsOf } from '../../drill/events.ts';
import { exit } from '../../kit/problem.ts';
import type { Context } from '../context.ts';
import { briefingText } from '../views.ts';
import * as shell from './shell.ts';
import * as start from './start.ts';

const resume = Symbol('resume');

export async function run(context: Context, named?: string): Promise<number> {
  const suggested = scenarios[0]?.id ?? '';
  const choice = named ?? (context.terminal && !context.options.yes ? await pick(context, suggested) : suggested);
  if (choice === undefined) return exit.ok;
  if (choice === resume) console.log(briefingText(currentDrill(context.slot)));
  else await start.begin(context, choice, !context.terminal);
  // The status of the player's last command says nothing about the drill.
  if (context.terminal) await shell.run(context);
  return exit.ok;
}

async function pick(context: Context, suggested: string): Promise<string | typeof resume | undefined> {
  const unsolved = unsolvedDrill(context);
  const options = [
    ...(unsolved ? [{ value: resume, label: `Go on with: ${unsolved.started.title}` }] : []),
    ...scenarios.map(({ id, title, level, minutes }) => ({
      value: id,
      label: title,
      hint: `${level}, ${minutes} min`,
    })),
  ];
  const initialValue = unsolved ? resume : suggested;
  const choice = await select<string | symbol>({ message: 'Which outage?', options, initialValue, maxItems: 12 });
  return isCancel(choice) ? undefined : (choice as string | typeof resume);
}

function unsolvedDrill({ slot }: Context): Current | undefined {
  try {
    const current = currentDrill(slot);
    return eventsOf(current.events, 'verified').at(-1)?.status === 'solved' ? undefined : current;
  } catch {
    // Whatever is wrong with the last drill, a new one can be started.
    return undefined;
  }
}
