import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { releasedPools } from '../../src/catalogue/pools.ts';
import { cliWith, root, scratch } from '../support/cli.ts';
import { scenarios } from '../support/drills.ts';

/** A copy of the project in which `label-typo` has been copied to `my-typo`, with this mystery pool. */
function checkoutWithCopy(pool) {
  const checkout = scratch();
  for (const name of 'src scenarios verifiers scripts docs api-report.txt package.json tsconfig.json tsdown.config.ts'.split(
    ' ',
  ))
    cpSync(join(root, name), join(checkout, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(checkout, 'node_modules'));
  cpSync(join(checkout, 'scenarios/label-typo'), join(checkout, 'scenarios/my-typo'), { recursive: true });
  const file = join(checkout, 'scenarios/my-typo/scenario.ts');
  writeFileSync(file, readFileSync(file, 'utf8').replace("'label-typo'", "'my-typo'").replace("'v1'", `'${pool}'`));
  return checkout;
}

const build = (cwd) => execa({ cwd, reject: false, all: true })`node scripts/bundle.js`;

test('adding or deleting a folder is the whole change', async () => {
  const pool = `v${Object.keys(releasedPools).length + 1}`;
  const checkout = checkoutWithCopy(pool);
  rmSync(join(checkout, 'scenarios/udp-as-tcp'), { recursive: true });
  const built = await build(checkout);
  expect(built.exitCode, built.all).toBe(0);

  const cli = cliWith({ FAULTDRILL_HOME: scratch() }, join(checkout, 'dist/src/cli/main.js'));
  const expected = [...scenarios.map(({ id }) => id).filter((id) => id !== 'udp-as-tcp'), 'my-typo'].sort();
  expect(
    JSON.parse((await cli('list --json')).stdout)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(expected);
  const { tracks } = JSON.parse((await cli('progress --json')).stdout);
  expect(tracks[0].steps.slice(0, 2).map(({ id }) => id)).toEqual(['label-typo', 'my-typo']);
  expect((await cli('start mystery --pool none')).stderr).toContain(pool);
  const page = () => readFileSync(join(checkout, 'docs/scenarios.md'), 'utf8');
  // A build changes no file that is tracked.
  expect(page()).toBe(readFileSync(join(root, 'docs/scenarios.md'), 'utf8'));
  await execa({ cwd: checkout, preferLocal: true })`jiti scripts/api/main.ts`;
  expect([...page().matchAll(/^\| `([\w-]+)`/gm)].map(([, id]) => id).sort()).toEqual(expected);
});

test('the build refuses a new fault in a released pool', async () => {
  expect(await build(checkoutWithCopy('v1'))).toMatchObject({
    exitCode: 1,
    all: expect.stringMatching(/my-typo\/scenario.ts: mystery.pool: must be "v\d"/),
  });
});
