import ora from 'ora';
import { exit, Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import type { CommandContext } from '../context.ts';
import { prose } from './print.ts';

/** Whether the person at the terminal agrees. Ctrl-C is a no. */
export async function agrees(message: string): Promise<boolean> {
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message })) === true;
}

/** A spinner for a terminal and plain lines for a pipe, both on standard error. */
export function progressFor({ options, terminal }: CommandContext): Progress {
  const spinner = ora({ discardStdin: false });
  const live = Boolean(process.stderr.isTTY && process.stderr.columns) && process.env.TERM !== 'dumb';
  let borrowers = 0;
  const spin = (text?: string) => borrowers === 0 && spinner.start(text);
  const open: string[] = [];
  const say = (text: string) => {
    if (live) spinner.stop();
    console.error(text);
    if (live && open.length > 0) spin(open.at(-1));
  };
  const withSpinnerPaused = <T>(work: () => Promise<T>) => {
    borrowers += 1;
    say(`• ${open.at(-1)}…`);
    return work().finally(() => (borrowers -= 1));
  };
  return {
    note: (text) => say(prose(text)),
    withSpinnerPaused: live ? withSpinnerPaused : undefined,
    async step(title, work) {
      const began = performance.now();
      const seconds = () => (performance.now() - began) / 1000;
      open.push(title);
      let detail = '';
      if (live) spin(title);
      else say(`• ${title}…`);
      const tick = () => {
        if (!live) say(`• ${title}, ${detail}${seconds().toFixed(0)} s so far…`);
        else if (title === open.at(-1)) spin(`${title} (${detail}${seconds().toFixed(0)} s)`);
      };
      const ticker = setInterval(tick, live ? 1000 : 20_000).unref();
      const end = (mark: string) => {
        clearInterval(ticker);
        open.splice(open.indexOf(title), 1);
        say(`${mark} ${title} (${detail}${seconds().toFixed(1)} s)`);
      };
      try {
        const result = await work((text) => (detail = `${text}, `));
        end('✓');
        return result;
      } catch (error) {
        end('✗');
        throw error;
      }
    },
    async consent(plan) {
      say(prose(plan));
      if (!terminal || options.yes || (await agrees('Go ahead?'))) return;
      throw new Problem(
        'Nothing was installed.',
        'To use an engine of your own, start Docker or Podman and try again.',
        exit.negative,
      );
    },
  };
}
