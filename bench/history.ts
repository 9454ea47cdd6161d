import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { builtInIds } from '../src/catalogue/built-in.ts';
import { drillDirectory, findHome } from '../src/cluster/home.ts';
import { historyFolder, latestLog } from '../src/drill/store/current.ts';
import { type Figure, faultdrill, ratio, seconds } from './measure.ts';
import { openPlay } from './play.ts';

/** The logs are copies of one that a real drill wrote, each with another scenario, seed and day. */
export async function historyFigures(runs: number): Promise<Figure[]> {
  const home = findHome();
  for (const command of ['start label-typo --seed 0', 'hint', 'solve --yes', 'down']) await faultdrill(command);
  const directory = drillDirectory(home, 'default');
  const text = readFileSync(latestLog(directory)?.file ?? '', 'utf8');
  const today = /"at":"(.{10})/.exec(text)?.[1] ?? '';
  // Without its folder, `play` starts no cluster behind its menu.
  rmSync(directory.path, { recursive: true });

  const measure = async (count: number) => {
    rmSync(historyFolder(home), { recursive: true });
    mkdirSync(historyFolder(home));
    for (let index = 0; index < count; index += 1) {
      const day = new Date(Date.parse(today) - (count - index) * 86_400_000).toISOString().slice(0, 10);
      const choice = `"scenario":"${builtInIds[index % builtInIds.length]}","seed":${index}`;
      const copy = text.replace('"scenario":"label-typo","seed":0', choice).replaceAll(today, day);
      writeFileSync(join(historyFolder(home), `${day.replaceAll('-', '')}T120000-0000.jsonl`), copy);
    }
    await execa`sync`;
    const [first, progress, play] = [await seconds(() => faultdrill('progress')), [] as number[], [] as number[]];
    for (let run = 0; run < runs; run += 1) {
      progress.push(await seconds(() => faultdrill('progress')));
      const { child, type } = openPlay();
      play.push(await seconds(() => type('', 'like to play?')));
      child.stdin.write('\x03');
      await child;
    }
    return { first, progress, play };
  };
  const [few, many] = [await measure(200), await measure(20_000)];
  rmSync(historyFolder(home), { recursive: true });
  return [
    ratio('progress, 20,000 ÷ 200 logs', many.progress, few.progress, 2),
    ratio("play's menu, 20,000 ÷ 200 logs", many.play, few.play, 2),
    { name: 'progress, 20,000 logs that it has not seen before', value: many.first, unit: 's' },
  ];
}
