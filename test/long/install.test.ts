import { once } from 'node:events';
import { cpSync, readdirSync, readFile, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { cliWith, root, scratch } from '../support/cli.ts';
import { env, onCluster, share, verdict } from '../support/cluster.ts';
import { eventFile, serve } from '../support/gameday.ts';

/** A registry on loopback that serves the lock file's versions from npm's cache, so that nothing is downloaded. */
const locked = Object.entries(JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8')).packages);
const cache = (await execa`npm config get cache`).stdout;
const server = createServer(({ url }, response) => {
  const [, ...hash] = /^\/-\/(..)(..)(\w+)\.tgz$/.exec(url) ?? [];
  if (hash.length > 0)
    return readFile(join(cache, '_cacache/content-v2/sha512', ...hash), (error, bytes) =>
      response.writeHead(error ? 404 : 200).end(bytes),
    );
  const name = decodeURIComponent(url.slice(1));
  const found = locked.filter(([path]) => path.endsWith(`node_modules/${name}`)).map(([, entry]) => entry);
  const versions = found.map((entry) => [
    entry.version,
    {
      ...entry,
      name,
      dist: {
        integrity: entry.integrity,
        tarball: `${registry}-/${Buffer.from(entry.integrity.slice(7), 'base64').toString('hex')}.tgz`,
      },
    },
  ]);
  response
    .writeHead(found.length > 0 ? 200 : 404)
    .end(JSON.stringify({ name, versions: Object.fromEntries(versions) }));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => server.close());
const registry = `http://127.0.0.1:${server.address().port}/`;

const settings = { registry, noproxy: '127.0.0.1', audit: 'false', fund: 'false', update_notifier: 'false' };
const npm = (cwd, ...args) =>
  execa('npm', args, {
    cwd,
    env: Object.fromEntries(Object.entries(settings).map(([name, value]) => [`npm_config_${name}`, value])),
  });

const ways = {
  async 'npm pack'(checkout) {
    await npm(checkout, 'ci');
    await npm(checkout, 'pack');
    return join(
      checkout,
      readdirSync(checkout).find((name) => name.endsWith('.tgz')),
    );
  },
  async 'a git URL'(checkout) {
    const script = 'git init -q; git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm all';
    await execa('sh', ['-ec', script], { cwd: checkout });
    return `git+file://${checkout}`;
  },
};

onCluster('an installed package', () => {
  test.each(share(Object.keys(ways)))(
    'from %s loads and type-checks a scenario, plays it, and serves the game day pages',
    async (way) => {
      const [checkout, cwd] = [scratch(), scratch({ 'package.json': '{"type":"module"}' })];
      cpSync(root, checkout, { recursive: true, filter: (path) => !/\/(node_modules|dist|\.git)$/.test(path) });
      await npm(cwd, 'install', await ways[way](checkout));
      rmSync(checkout, { recursive: true });

      const cli = cliWith(env, join(cwd, 'node_modules/.bin/faultdrill'));
      await cli('new mine', { cwd });
      const types = ['--typeRoots', join(root, 'node_modules/@types'), '--types', 'node'];
      await execa(
        join(root, 'node_modules/.bin/tsc'),
        ['--strict', '--noEmit', '--module', 'nodenext', ...types, 'mine/scenario.ts'],
        { cwd },
      );
      const started = await cli('start mine --scenarios . --json', { cwd });
      expect(started.exitCode, started.all).toBe(0);
      expect(await verdict(cli)).toBe('broken');
      expect((await cli('solve --yes')).exitCode).toBe(0);

      const file = eventFile({ name: 'Installed', teams: ['A'], rounds: [{ scenario: 'label-typo', minutes: 5 }] });
      const { server, links } = await serve(
        file,
        ['--kubeconfig', JSON.parse(started.stdout).kubeconfig, '--context', 'faultdrill'],
        cli,
      );
      try {
        for (const route of ['', 'pages.js', 'pages.css', 'xterm.css', 'state'])
          expect((await fetch(links.teams[0].url + route)).status).toBe(200);
      } finally {
        server.kill();
        await server;
        await cli('down');
      }
    },
  );
});
