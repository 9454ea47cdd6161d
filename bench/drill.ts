import { rmSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { execa } from 'execa';
import { engine } from '../src/cluster/engine.ts';
import { findHome } from '../src/cluster/home.ts';
import { chooseSupply } from '../src/cluster/supplies/choose.ts';
import { historyFolder } from '../src/drill/store/current.ts';
import { silent } from '../src/util/progress.ts';
import { plainScript } from './baseline.ts';
import { containerMemory, type Figure, faultdrill, median, ratio, seconds } from './measure.ts';
import { playThreeDrills } from './play.ts';

const start = 'start stale-target-port --seed 0';

/** faultdrill and the baseline take turns, so that background load affects both equally. One cluster runs at a time. */
export async function drillFigures(runs: number): Promise<Figure[]> {
  // With this variable, Node parses certificates at startup. That would slow `node -e 0` and distort the ratios.
  delete process.env.NODE_EXTRA_CA_CERTS;
  const home = findHome();
  const samples: Record<string, number[]> = {};
  const time = async (name: string, work: () => Promise<unknown>) => {
    samples[name] = [...(samples[name] ?? []), await seconds(work)];
    console.error(`${name}: ${samples[name].at(-1)?.toFixed(2)} s`);
  };
  const timesOf = (name: string) => samples[name] ?? [];
  const [memory, threeNodes]: [number[], number[]] = [[], []];

  const prepare = async () => (await chooseSupply(home)).prepare(home, silent);
  const timeBaseline = async (id: string, work: (plain: Awaited<ReturnType<typeof plainScript>>) => Promise<void>) => {
    const plain = await plainScript(await prepare(), home.state, `faultdrill-${home.id}-baseline`, id);
    await work(plain).finally(plain.remove);
    await faultdrill('down');
    // The engine is already running when the baseline is timed, so start it before timing faultdrill too.
    return prepare();
  };

  for (let run = 0; run < runs; run += 1) {
    const artifacts = await timeBaseline('stale-target-port', async (plain) => {
      await time('baseline', plain.create);
      await time('reapply', plain.reset);
    });
    await time('cold', () => faultdrill(start));
    await time('broken', () => faultdrill('verify', 1));
    await faultdrill('solve --yes');
    await time('solved', () => faultdrill('verify'));
    await time('reset', () => faultdrill('reset'));
    await faultdrill('kubectl -- scale deployment payments --replicas 2');
    await time('full reset', () => faultdrill('reset'));
    await faultdrill('kubectl -- create clusterrole extra --verb get --resource pods');
    await time('thorough reset', () => faultdrill('reset'));
    await faultdrill('start label-typo');
    await time('next', () => faultdrill(start));
    await pause(10_000);
    memory.push(await containerMemory((args) => engine(artifacts.tools, args), home.id));
    await time('node', () => execa(process.execPath, ['-e', '0']));
    for (const command of ['list', 'brief', '--help']) await time(command, () => faultdrill(command));
    await faultdrill('down');
    // Every run plays the same drills.
    rmSync(historyFolder(home), { recursive: true });
    await playThreeDrills(time);
    await faultdrill('down');

    await timeBaseline('local-traffic-policy', (plain) => time('baseline of three', plain.create));
    await time('three nodes', () => faultdrill('start local-traffic-policy --seed 0'));
    await faultdrill('solve --yes');
    threeNodes.push(await containerMemory((args) => engine(artifacts.tools, args), home.id));
    await faultdrill('down');
  }

  const compare = (name: string, ours: string, theirs: string, must: number, aim: number) =>
    ratio(name, timesOf(ours), timesOf(theirs), must, aim);
  return [
    compare('start, images cached, no cluster ÷ baseline', 'cold', 'baseline', 0.4, 0.3),
    compare('start on a running cluster ÷ baseline', 'next', 'baseline', 0.15, 0.1),
    compare(
      'start of a three-node drill, no cluster ÷ baseline of three nodes',
      'three nodes',
      'baseline of three',
      0.7,
      0.4,
    ),
    compare('play, after 20 s at the menu ÷ baseline', 'play at the menu', 'baseline', 0.15, 0.05),
    compare('play, after 20 s at the debrief ÷ baseline', 'play at the debrief', 'baseline', 0.15, 0.05),
    compare('play, a drill that is not the next one ÷ baseline', 'play another', 'baseline', 0.15, 0.05),
    compare('reset after the fix ÷ delete and apply', 'reset', 'reapply', 0.6, 0.3),
    compare('reset after a workload was edited ÷ delete and apply', 'full reset', 'reapply', 0.6, 0.3),
    compare('reset after a cluster-wide change ÷ delete and apply', 'thorough reset', 'reapply', 0.45, 0.3),
    compare('verify, solved ÷ baseline', 'solved', 'baseline', 0.075, 0.04),
    compare('verify, broken ÷ baseline', 'broken', 'baseline', 0.1, 0.04),
    ...['list', 'brief', '--help'].map((command) => compare(`${command} ÷ node -e 0`, command, 'node', 4, 2)),
    { name: "an idle drill's memory", value: median(memory) / 1024, unit: 'GiB', must: 1.2, aim: 0.8 },
    { name: 'the memory of three nodes with the bookshop', value: median(threeNodes) / 1024, unit: 'GiB', must: 3 },
  ];
}
