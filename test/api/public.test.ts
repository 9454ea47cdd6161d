import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { freshCli, root, scratch } from '../support/cli.ts';
import { released } from '../support/released.ts';

const inRoot = execa({ cwd: root, preferLocal: true, reject: false, all: true });

test('api-report.txt and docs/api.md match the source', async () => {
  const { exitCode, all } = await inRoot`jiti scripts/api/main.ts --check`;
  expect(exitCode, all).toBe(0);
});

/** Each name in a report of the API, such as `Fault` and `Fault.hints`. */
function namesIn(file) {
  let owner;
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line) => {
      const [, indent, name] = /^( *)(?:@deprecated )?(?:(?:interface|type|class|new) )?([\w.]+)/.exec(line) ?? [];
      if (name && !indent) owner = name;
      return name ? (indent ? `${owner}.${name}` : name) : [];
    });
}

test('the changelog has a step for each name of release 2e302c0 that is gone', () => {
  const [before, now] = [released('api-report.txt', '2e302c0'), join(root, 'api-report.txt')].map(namesIn);
  const changelog = readFileSync(join(root, 'CHANGELOG.md'), 'utf8');
  const gone = before.filter((name) => !now.includes(name));
  expect(gone).toEqual(expect.arrayContaining(['Scene', 'Fault.equip', 'parts.edge']));
  expect(gone.filter((name) => !changelog.includes(`\`${name.replace('Fault.', '')}`))).toEqual([]);
});

test('a fault with a field that is gone is refused, with the place of the upgrade step', async () => {
  const folder = scratch();
  cpSync(released('scenario'), join(folder, 'released-scenario'), { recursive: true });
  const { exitCode, stderr } = await freshCli()(['list', '--scenarios', folder]);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/has no field "edit".*CHANGELOG.md/s)]);
});
