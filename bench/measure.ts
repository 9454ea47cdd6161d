import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const main = fileURLToPath(new URL('../dist/src/cli/main.js', import.meta.url));

export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** The highest acceptable value. */
  must?: number;
  /** The goal, which is stricter than `must`. */
  aim?: number;
  /** The measurements that the value was calculated from. */
  detail?: string;
}

export const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Runs the built CLI, and throws if its exit status is not the expected one. */
export async function faultdrill(args: string, expected = 0): Promise<string> {
  const { exitCode, stdout, all } = await execa(process.execPath, [main, ...args.split(' ')], {
    reject: false,
    all: true,
    stdin: 'ignore',
  });
  if (exitCode !== expected) throw new Error(`faultdrill ${args} exited with ${exitCode}:\n${all}`);
  return stdout;
}

export function ratio(name: string, ours: number[], theirs: number[], must?: number, aim?: number): Figure {
  const [a, b] = [median(ours), median(theirs)];
  return { name, value: a / b, unit: '×', must, aim, detail: `${a.toPrecision(3)} s ÷ ${b.toPrecision(3)} s` };
}

/** The total memory, in MiB, of the containers whose names contain `part`. The engine excludes inactive file cache. */
export async function containerMemory(engine: (args: string[]) => Promise<string>, part: string): Promise<number> {
  const rows = (await engine(['stats', '--no-stream', '--format', '{{.Name}} {{.MemUsage}}'])).split('\n');
  return rows
    .filter((row) => row.includes(part))
    .map((row) => /([\d.]+)([KMG]?)i?B/i.exec(row.slice(row.indexOf(' '))) ?? [])
    .reduce((sum, [, count, unit = '']) => sum + Number(count) * 1024 ** (' KMG'.indexOf(unit.toUpperCase()) - 2), 0);
}
