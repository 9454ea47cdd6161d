import { setTimeout as pause } from 'node:timers/promises';
import { execa } from 'execa';
import { waitFor } from '../src/util/poll.ts';
import { quote } from '../src/util/quote.ts';
import { main } from './measure.ts';

const readingMs = 20_000;
const [enter, up, down] = ['\r', '\x1b[A', '\x1b[B'];

type Time = (name: string, work: () => Promise<unknown>) => Promise<void>;

/** Runs `faultdrill play` in a terminal. `type` sends keys, and returns when the text is shown. */
export function openPlay() {
  const command = `stty cols 120 rows 50; ${[process.execPath, main, 'play'].map(quote).join(' ')}`;
  const child = execa('script', ['-qec', command, '/dev/null'], { env: { SHELL: '/bin/bash' }, reject: false });
  let screen = '';
  child.stdout.on('data', (data) => (screen += data));
  const type = (keys: string, until: string) => {
    screen = '';
    child.stdin.write(keys);
    return waitFor(`"${until}"`, async () => (screen.includes(until) ? undefined : screen), 180, 10);
  };
  return { child, type };
}

/** The next drill with no cluster, the next one after its debrief, and then one that is not next. */
export async function playThreeDrills(time: Time): Promise<void> {
  const { child, type } = openPlay();
  const choose = async () => {
    await type(enter, 'to leave.');
    await type(`echo prompt$((1 + 1))${enter}`, 'prompt2');
  };
  const solveAndRead = async () => {
    await type(`faultdrill solve --yes --diagnosis none; exit${enter}`, 'like to play?');
    await pause(readingMs);
  };
  try {
    await type('', 'like to play?');
    await pause(readingMs);
    await time('play at the menu', choose);
    await solveAndRead();
    await time('play at the debrief', choose);
    await solveAndRead();
    await type(down + enter, 'Which track?');
    await type(enter, 'Which outage?');
    child.stdin.write(up);
    await time('play another', choose);
    child.stdin.write(`exit${enter}`);
    await child;
  } finally {
    child.kill();
  }
}
