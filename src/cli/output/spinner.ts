import ora from 'ora';
import { exit, Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import type { CommandContext } from '../context.ts';
import { confirm } from '../prompts/confirm.ts';
import { prose } from './print.ts';

/** Reports progress on standard error: as a spinner in a terminal, and as plain lines otherwise. */
export function progressFor({ options, terminal }: CommandContext): Progress {
  const spinner = ora({ discardStdin: false });
  const animated = Boolean(process.stderr.isTTY && process.stderr.columns) && process.env.TERM !== 'dumb';
  let pauses = 0;
  const spin = (text?: string) => pauses === 0 && spinner.start(text);
  const activeSteps: string[] = [];
  const print = (text: string) => {
    if (animated) spinner.stop();
    console.error(text);
    if (animated && activeSteps.length > 0) spin(activeSteps.at(-1));
  };
  const withSpinnerPaused = <T>(work: () => Promise<T>) => {
    pauses += 1;
    print(`• ${activeSteps.at(-1)}…`);
    return work().finally(() => (pauses -= 1));
  };
  return {
    note: (text) => print(prose(text)),
    withSpinnerPaused: animated ? withSpinnerPaused : undefined,
    async step(title, work) {
      const began = performance.now();
      const seconds = () => (performance.now() - began) / 1000;
      activeSteps.push(title);
      let detail = '';
      if (animated) spin(title);
      else print(`• ${title}…`);
      const tick = () => {
        if (!animated) print(`• ${title}, ${detail}${seconds().toFixed(0)} s so far…`);
        else if (title === activeSteps.at(-1)) spin(`${title} (${detail}${seconds().toFixed(0)} s)`);
      };
      const ticker = setInterval(tick, animated ? 1000 : 20_000).unref();
      const end = (mark: string) => {
        clearInterval(ticker);
        activeSteps.splice(activeSteps.indexOf(title), 1);
        print(`${mark} ${title} (${detail}${seconds().toFixed(1)} s)`);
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
      print(prose(plan));
      if (!terminal || options.yes || (await confirm('Go ahead?'))) return;
      throw new Problem(
        'Nothing was installed.',
        'To use an engine of your own, start Docker or Podman and try again.',
        exit.negative,
      );
    },
  };
}
