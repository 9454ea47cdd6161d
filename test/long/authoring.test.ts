import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { engine } from '../../src/cluster/engine.ts';
import { chooseSupply } from '../../src/cluster/supplies/choose.ts';
import { silent } from '../../src/util/progress.ts';
import { root, scratch } from '../support/cli.ts';
import { cli, home, must, onCluster, seed, type, verdict } from '../support/cluster.ts';

onCluster('authoring', () => {
  test("the guide's example proves", async () => {
    const [, example] = /```ts\n([\s\S]*?)```/.exec(readFileSync(join(root, 'docs/authoring.md'), 'utf8'));
    const share = process.env.FAULTDRILL_TEST_SHARE ?? '1';
    const { stdout } = await cli(
      `prove --json --share ${share} --share-seed ${seed} --scenarios ${scratch({ 'scenario.ts': example })}`,
    );
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, fixesAccepted: 1 });
    await must('down --drill prove');
  });

  test("a scenario's own image is loaded from its archive", async () => {
    const cwd = scratch();
    const { images, tools } = await (await chooseSupply(home)).prepare(home, silent);
    const name = 'localhost/mine:1';
    await engine(tools, ['load'], { inputFile: await images.app.archive() });
    await engine(tools, ['tag', images.app.name, name]);
    await must('new mine', { cwd });
    await engine(tools, ['save', name], { outputFile: join(cwd, 'mine/image.tar') });
    const file = join(cwd, 'mine/scenario.ts');
    const listed = `images: [{ name: '${name}', archive: new URL('image.tar', import.meta.url) }], app: orders,`;
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace('params.images.app', `'${name}'`).replace('app: orders,', listed),
    );
    await must('start mine --scenarios .', { cwd });
    expect(await type('kubectl get deployments -o wide')).toContain(name);
    await must('solve --yes');
    expect(await verdict()).toBe('solved');
  });
});
