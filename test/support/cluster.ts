import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, inject } from 'vitest';
import { drawFrom } from '../../src/api/random.ts';
import { drillDirectory, findHome } from '../../src/cluster/home.ts';
import { nodeName, readCluster } from '../../src/cluster/record.ts';
import { cliWith } from './cli.ts';

export const env = { FAULTDRILL_HOME: inject('home'), FAULTDRILL_CACHE: findHome().cache };
export const home = findHome(env);
export const directory = drillDirectory(home, 'default');
export const onCluster = describe.skipIf(!inject('home'));
export const cli = cliWith(env);

/** Runs a command that must succeed, and returns what it printed. */
export async function must(args, options = {}) {
  const { exitCode, all, stdout } = await cli(args, options);
  expect(exitCode, `faultdrill ${args}\n${all}`).toBe(0);
  return stdout;
}

export const start = async (id, seed = 0) => JSON.parse(await must(`start ${id} --seed ${seed} --json`));

/** Commands as the player types them. */
export const type = (commands) => must('shell', { input: `set -e\n${commands}` });

export const onNode = (script, name = 'control-plane') => must(['node', '--name', name, '--', 'sh', '-ec', script]);

export const report = async () => JSON.parse((await cli('verify --json')).stdout);

export async function verdict(run = cli) {
  const { stdout, exitCode } = await run('verify --json');
  const { status } = JSON.parse(stdout);
  expect(exitCode, stdout).toBe({ solved: 0, workaround: 1, broken: 1, unknown: 3 }[status]);
  return status;
}

export const tools = () => readCluster(directory).tools;
export const node = nodeName(directory);
export const engineOf =
  (directory) =>
  async (...args) => {
    const { engine, env } = readCluster(directory).tools;
    return (await execa(engine, args, { env })).stdout;
  };
export const engine = engineOf(directory);

export const seed = Number(process.env.FAULTDRILL_TEST_SEED ?? 1);
const fraction = Number(process.env.FAULTDRILL_TEST_SHARE ?? 1);
export const isWholeRun = fraction === 1;
export const scaled = (count) => Math.ceil(count * fraction);

/** All of them, or in CI a seeded share, of at least one. */
export function share(items) {
  const chosen = drawFrom(seed).shuffle('share', items).slice(0, scaled(items.length));
  return items.filter((item) => chosen.includes(item));
}

/** Resolves once the process has printed this, or has ended. */
export const untilPrinted = (running, pattern) =>
  new Promise((resolve) => {
    let printed = '';
    running.all.on('data', (chunk) => {
      printed += chunk;
      if (pattern.test(printed)) resolve(printed);
    });
    running.then(() => resolve(printed));
  });

/** Whatever of this home's is still on the machine. Its id is in the name of every container, cgroup and socket. */
export async function remains() {
  const mark = `faultdrill[-/]${home.id}`;
  const lines = async (program, ...args) =>
    (await execa(program, args, { reject: false })).stdout?.split('\n').filter(Boolean) ?? [];
  return [
    ...(await lines('sh', '-c', 'grep -lE "$0" /proc/[0-9]*/cgroup 2>/dev/null', mark)),
    ...(await lines('find', '/sys/fs/cgroup', '/run/faultdrill', '-maxdepth', '6', '-name', `*${home.id}*`)),
    ...(await lines('docker', 'ps', '--all', '--quiet', '--filter', `name=${home.id}`)),
    ...(existsSync('/proc/mounts') ? readFileSync('/proc/mounts', 'utf8').split('\n') : []).filter((line) =>
      line.includes(home.state),
    ),
    ...(existsSync(join(directory.path, 'kubeconfig')) ? ['a kubeconfig'] : []),
  ];
}
