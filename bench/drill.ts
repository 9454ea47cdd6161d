import { setTimeout as pause } from 'node:timers/promises';
import { execa } from 'execa';
import { engine } from '../src/cluster/engine.ts';
import { findHome } from '../src/cluster/home.ts';
import { chooseSupply } from '../src/cluster/supplies/choose.ts';
import { silent } from '../src/util/progress.ts';
import { plainScript } from './baseline.ts';
import { containerMemory, type Figure, faultdrill, median, ratio, seconds } from './measure.ts';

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
  const memory: number[] = [];

  for (let run = 0; run < runs; run += 1) {
    const artifacts = await (await chooseSupply(home)).prepare(home, silent);
    const plain = await plainScript(artifacts, home.state, `faultdrill-${home.id}-baseline`);
    try {
      await time('baseline', plain.create);
      await time('reapply', plain.reset);
    } finally {
      await plain.remove();
    }
    await faultdrill('down');

    // The engine is already running when the baseline is timed, so start it before timing faultdrill too.
    await (await chooseSupply(home)).prepare(home, silent);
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
  }

  await faultdrill('start untolerated-taint --seed 0');
  await faultdrill('solve --yes');
  const { tools } = await (await chooseSupply(home)).prepare(home, silent);
  const threeNodes = await containerMemory((args) => engine(tools, args), home.id);
  await faultdrill('down');

  return [
    ratio('start, images cached, no cluster ÷ baseline', timesOf('cold'), timesOf('baseline'), 0.75, 0.33),
    ratio('start on a running cluster ÷ baseline', timesOf('next'), timesOf('baseline'), 0.25, 0.12),
    ratio('reset after the fix ÷ delete and apply', timesOf('reset'), timesOf('reapply'), 0.6, 0.3),
    ratio('reset after a workload was edited ÷ delete and apply', timesOf('full reset'), timesOf('reapply'), 0.6, 0.3),
    ratio(
      'reset after a cluster-wide change ÷ delete and apply',
      timesOf('thorough reset'),
      timesOf('reapply'),
      0.6,
      0.3,
    ),
    ratio('verify, solved ÷ baseline', timesOf('solved'), timesOf('baseline'), 0.1, 0.04),
    ratio('verify, broken ÷ baseline', timesOf('broken'), timesOf('baseline'), 0.1, 0.04),
    ...['list', 'brief', '--help'].map((command) =>
      ratio(`${command} ÷ node -e 0`, timesOf(command), timesOf('node'), 4, 2),
    ),
    { name: "an idle drill's memory", value: median(memory) / 1024, unit: 'GiB', must: 1.2, aim: 0.8 },
    { name: 'the memory of three nodes with the bookshop', value: threeNodes / 1024, unit: 'GiB', must: 3 },
  ];
}
