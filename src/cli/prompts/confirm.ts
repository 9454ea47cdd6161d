// The prompt library is imported only when a question is asked, so that other commands start faster.
import { UsageProblem } from '../../util/problem.ts';
import { escapeControls } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';

/** Asks a yes-or-no question. Ctrl-C counts as no. */
export async function confirm(message: string, initialValue = true): Promise<boolean> {
  const prompts = await import('@clack/prompts');
  return (await prompts.confirm({ message, initialValue })) === true;
}

/** Throws unless the user agrees to a loss, with --yes or in a terminal. Enter alone is a no. */
export async function requireYes(
  { options, terminal }: CommandContext,
  { situation, question, next }: { situation: string; question: string; next: string },
): Promise<void> {
  if (options.yes || (terminal && (await confirm(escapeControls(`${situation} ${question}`), false)))) return;
  throw new UsageProblem(`${situation} Nothing was changed.`, next);
}

/** Asks the user to type `expected`, and returns whether they did. */
export async function confirmByTyping(message: string, expected: string): Promise<boolean> {
  const prompts = await import('@clack/prompts');
  return (await prompts.text({ message })) === expected;
}

/** Asks for a line of text, which may be empty. Ctrl-C ends the command. */
export async function askForLine(message: string, longest: number): Promise<string> {
  const prompts = await import('@clack/prompts');
  const validate = (text = '') => (text.length > longest ? `Write at most ${longest} characters.` : undefined);
  const answer = await prompts.text({ message, validate });
  return prompts.isCancel(answer) ? process.exit(130) : (answer ?? '');
}
