import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { programLayer, workloadFile } from '../../src/cluster/images/images.ts';
import { diskSpaceFindings } from '../../src/cluster/supplies/host/disk.ts';
import { diagnosePull } from '../../src/cluster/supplies/host/pull-errors.ts';
import { imagesFor } from '../../src/drill/plan/images.ts';
import { previewPlan } from '../../src/drill/plan/plan.ts';
import { fullName, isImage } from '../../src/kube/image.ts';
import { scratch } from '../support/cli.ts';
import { scenario } from '../support/drills.ts';

const digest = `sha256:${'08'.repeat(32)}`;

test.each([
  ['nginx', 'docker.io/library/nginx:latest'],
  ['index.docker.io/traefik:v3', 'docker.io/library/traefik:v3'],
  [`kindest/node:v1.34.3@${digest}`, `docker.io/kindest/node@${digest}`],
  ['docker.io/traefik:v3', 'docker.io/library/traefik:v3'],
  ['mirror:5000/app', 'mirror:5000/app:latest'],
  ['localhost/app:1', 'localhost/app:1'],
])('the full name of %s is %s', (name, full) => expect(fullName(name)).toBe(full));

test('a full name stays as it is', () => {
  const names = fc.stringMatching(
    /^([a-z]{1,4}(\.io|:5000)?\/)?([a-z]{1,4}\/)?[a-z]{1,4}(:v\d)?(@sha256:[\da-f]{64})?$/,
  );
  fc.assert(fc.property(names, (name) => void expect(fullName(fullName(name))).toBe(fullName(name))));
});

test("the workload's layer has its two entries and no extended header", async () => {
  const [layer] = (await programLayer('app', scratch())).layers;
  const { stdout } = await execa({ lines: true })`tar -tvf ${layer}`;
  expect(stdout).toEqual([
    expect.stringMatching(/^drwxr-xr-x .* app\/$/),
    expect.stringMatching(/^-rw-r--r-- .* app\/main.mjs$/),
  ]);
  const program = readFileSync(workloadFile);
  expect(readFileSync(layer).subarray(1024, 1024 + program.length)).toEqual(program);
});

test.each(['', 'Nginx', 'nginx:', 'nginx:a b', 'a/b:5000/c', 'nginx@sha256:08'])('%j is no reference', (text) => {
  expect(isImage(text)).toBe(false);
});

test('a drill needs only the images that it names', () => {
  const needs = (id, withToolbox = false) => imagesFor(previewPlan(scenario(id), 0), withToolbox).roles;
  expect(needs('label-typo')).toEqual(['app']);
  expect(needs('label-typo', true)).toEqual(['app', 'toolbox']);
  expect(needs('ingress-backend-port')).toEqual(['app', 'ingress']);
  // The first scenario uses the toolbox only in a hint, and the second only in its fix.
  for (const id of ['broken-cluster-dns', 'hostpath-uid']) expect(needs(id)).toEqual(['app', 'toolbox']);
});

test('the disk check adds up the space needed on one disk, and checks two disks separately', () => {
  const disk = (name, gigabytes, device) => ({ name, freeBytes: gigabytes * 1e9, device });
  const tooFull = (engine, cache, nodeCount = 1) =>
    diskSpaceFindings({ engine, cache }, ['node', 'app'], nodeCount).map(({ what }) => what.split(' ')[0]);
  expect(tooFull(disk('engine', 3.8, 1), disk('cache', 3.8, 1))).toEqual(['engine']);
  expect(tooFull(disk('engine', 3.8, 1), disk('cache', 1.5, 2))).toEqual([]);
  expect(tooFull(disk('engine', 3.8, 1), disk('cache', 1.5, 2), 3)).toEqual(['engine']);
  expect(tooFull(disk('engine', 2.5), disk('cache', 100, 2))).toEqual(['engine']);
  expect(tooFull(undefined, disk('cache', 0.1, 2))).toEqual(['cache']);
});

test.each([
  [
    'reading manifest 1 in mirror.test/node: toomanyrequests: You have reached your pull rate limit.',
    'pull rate limit',
  ],
  [
    'unexpected status from HEAD request to https://mirror.test/v2/node/manifests/1: 429 Too Many Requests',
    'pull rate limit',
  ],
  ['no matching manifest for linux/arm64/v8 in the manifest list entries', 'no build for linux/arm64'],
  ['failed to register layer: write /usr/bin/kubelet: no space left on device', 'disk is full'],
  ['Get "https://mirror.test/v2/": Proxy Authentication Required', 'The proxy requires a login'],
  ['tls: failed to verify certificate: x509: certificate signed by unknown authority', 'does not trust'],
  [
    'error getting credentials - err: exec: "docker-credential-desktop": executable file not found',
    'stores your registry logins',
  ],
  [
    'unexpected status from HEAD request to https://mirror.test/v2/node/manifests/1: 401 Unauthorized',
    'mirror.test requires a login',
  ],
  ['reading manifest 1 in mirror.test/node: manifest unknown', 'no such image'],
  ['dial tcp: lookup mirror.test: no such host', 'could not download'],
])('a pull that fails with "%s" is explained', (printed, cause) => {
  const pull = { source: 'mirror.test/node:1', engine: 'docker', architecture: 'arm64' };
  expect(diagnosePull(printed, pull).cause).toContain(cause);
});
