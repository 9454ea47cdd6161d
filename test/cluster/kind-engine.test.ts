import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { drillDirectory, findHome } from '../../src/cluster/home.ts';
import { endKindCreates } from '../../src/cluster/lifecycle/kind-create.ts';
import { clusterFolder } from '../../src/cluster/record.ts';
import { root, scratch } from '../support/cli.ts';

const script = readFileSync(join(root, 'src/cluster/lifecycle/kind-engine.sh'), 'utf8');

// A real node stays between these two log lines too briefly to be held there.
test('a node counts as started when systemd is up, and not when its entrypoint has detected cgroup v1', async () => {
  const folder = scratch({
    'creating/.keep': '',
    'created/.keep': '',
    'started/.keep': '',
    log: 'INFO: detected cgroup v1\n',
    engine: '#!/bin/sh\ncd "$(dirname "$0")"; case $1 in logs) cat log; echo >>reads ;; *) echo true ;; esac',
    reads: '',
  });
  const env = { engine: join(folder, 'engine'), flags: '', seconds: '60', pause: '0.01', folder, nodes: 'one' };
  const running = execa('sh', ['-c', script, 'docker', 'run', '--name', 'one', 'image'], { env });
  await vi.waitFor(() => expect(readFileSync(join(folder, 'reads')).length).toBeGreaterThan(2), { timeout: 20_000 });
  expect(existsSync(join(folder, 'started/one'))).toBe(false);
  writeFileSync(join(folder, 'log'), 'Reached target multi-user.target - Multi-User System.\n');
  await running;
  expect(existsSync(join(folder, 'started/one'))).toBe(true);
});

// A real engine cannot be held while it creates a node.
test('a removal waits for the node that is being created, and no further node is created', async () => {
  const directory = drillDirectory(findHome({ FAULTDRILL_HOME: scratch() }), 'default');
  const folder = join(clusterFolder(directory), 'kind-left');
  for (const name of ['creating', 'created']) mkdirSync(join(folder, name), { recursive: true });
  // A script that was killed has left its file.
  writeFileSync(join(folder, 'creating', (await execa`sh -c ${'echo $$'}`).stdout), '');
  const slowly = `#!/bin/sh\ncd ${folder}; [ $1 = run ] || exit; echo "began $3" >>log; sleep 1; echo "ended $3" >>log`;
  writeFileSync(join(folder, 'engine'), slowly, { mode: 0o755 });
  const env = { engine: join(folder, 'engine'), flags: '', seconds: '60', pause: '0.01', folder };
  const create = (nodes) =>
    execa('sh', ['-c', script, 'docker', 'run', '--name', nodes], { env: { ...env, nodes }, reject: false });
  const log = () => readFileSync(join(folder, 'log'), 'utf8');

  const first = create('one');
  await vi.waitFor(log, { timeout: 20_000, interval: 10 });
  await endKindCreates(directory);
  expect(log()).toBe('began one\nended one\n');
  expect([(await first).failed, (await create('two')).failed]).toEqual([false, true]);
  expect(log()).not.toContain('two');
});
