import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ensureProgram } from '../../src/cluster/supplies/host/programs.ts';
import { silent } from '../../src/util/progress.ts';
import { onPath } from '../../src/util/run.ts';
import { scratch } from '../support/cli.ts';

const program = '#!/bin/sh\necho kind v0.31.0\n';
const sum = createHash('sha256').update(program).digest('hex');
let served;
let requests;
let resumes;
const server = createServer(({ url, headers: { range } }, response) => {
  requests.push(url);
  const from = Number(/\d+/.exec(range ?? '')?.[0]);
  if (from && resumes) {
    requests.push(range);
    const sent = { 'content-range': `bytes ${from}-${program.length - 1}/${program.length}` };
    return response.writeHead(206, sent).end(program.slice(from));
  }
  if (served === 'interrupted' && !url.endsWith('.sha256sum'))
    return response
      .writeHead(200, { 'content-length': program.length })
      .write(program.slice(0, 9), () => response.destroy());
  const body = url.endsWith('.sha256sum') ? `${sum}  kind\n` : served;
  response.writeHead(body ? 200 : 404).end(body);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => server.close());

const curl = onPath('curl');
let home;
beforeEach(() => {
  [served, requests, home] = [program, [], { cache: scratch() }];
  vi.stubEnv('FAULTDRILL_KIND_MIRROR', `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv(
    'PATH',
    scratch({ curl: `#!/bin/sh\nexec ${curl} --noproxy '*' "$@"`, kind: '#!/bin/sh\necho kind v0.20.0' }),
  );
});
afterEach(() => vi.unstubAllEnvs());

test('a kind that is too old is skipped, and the release is downloaded once', async () => {
  const path = await ensureProgram(home, 'kind', silent);
  expect(readFileSync(path, 'utf8')).toBe(program);
  await ensureProgram(home, 'kind', silent);
  expect(requests).toEqual([expect.stringMatching(/^\/v0\.31\.0\/kind-\w+-\w+\.sha256sum$/), expect.any(String)]);
});

test.each([
  ['a bad checksum', '#!/bin/sh\necho kind v0.31.0 tampered\n', 'does not match its checksum'],
  ['a missing file', '', '404'],
])('%s leaves nothing in the cache', async (_what, body, message) => {
  served = body;
  await expect(ensureProgram(home, 'kind', silent)).rejects.toThrow(message);
  expect(existsSync(join(home.cache, 'tools/kind-v0.31.0'))).toBe(false);
});

test('a cached download that was corrupted is fetched again', async () => {
  writeFileSync(await ensureProgram(home, 'kind', silent), '\0\0\0');
  expect(readFileSync(await ensureProgram(home, 'kind', silent), 'utf8')).toBe(program);
});

test.each([true, false])('an interrupted download is completed (server can resume: %s)', async (canResume) => {
  [served, resumes] = ['interrupted', canResume];
  await expect(ensureProgram(home, 'kind', silent)).rejects.toThrow('curl');
  served = program;
  expect(readFileSync(await ensureProgram(home, 'kind', silent), 'utf8')).toBe(program);
  expect(requests.includes('bytes=9-')).toBe(canResume);
});

test('a newer Kubernetes gets a kind release that can start it', async () => {
  await ensureProgram(home, 'kind', silent, '1.37');
  expect(requests[0]).toMatch(/^\/v0\.33\.0\//);
});
