import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandsFor } from '../../src/api/commands.ts';
import { Manifests } from '../../src/api/manifests.ts';
import { drawFrom } from '../../src/api/random.ts';
import { isSubset } from '../../src/api/subset.ts';
import { readManifests } from '../../src/api/yaml.ts';
import { selects } from '../../src/kube/objects.ts';
import { waitFor } from '../../src/util/poll.ts';
import { quote } from '../../src/util/quote.ts';
import { escapeControls } from '../../src/util/text.ts';
import { scratch } from '../support/cli.ts';
import { appOf } from '../support/context.ts';

test('a quoted word reaches a program unchanged', () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(...`a'"$\`\\ \n*;&|(){}~#!é=`) }), 300);
  const printed = execFileSync('bash', ['-c', `printf '%s\\0' ${words.map(quote).join(' ')}`], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('inert text holds no control or direction character but the line feed', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary' }),
      (text) => !/[^\P{Cc}\n]|\u202e/u.test(escapeControls(`${text}\u202e\x1b\x9b`)),
    ),
  );
});

test('a draw follows from its seed and key, and stays in range', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1 }), fc.string(), fc.nat(500), (seed, key, span) => {
      const number = drawFrom(seed).number(key, -1, 10, 10 + span);
      return number === drawFrom(seed).number(key, -1, 10, 10 + span) && number >= 10 && number <= 10 + span;
    }),
  );
  expect(drawFrom(0).number('port', 9090, 1, 2)).toBe(9090);
});

test('a shuffle keeps every item', () => {
  fc.assert(
    fc.property(fc.nat(), fc.array(fc.nat()), (seed, items) => {
      expect(drawFrom(seed).shuffle('', items).sort()).toEqual(items.toSorted());
    }),
  );
});

test('an object covers itself and its defaults, but not a longer list', () => {
  fc.assert(fc.property(fc.jsonValue(), (value) => isSubset({ value, more: 1 }, { value })));
  expect(isSubset({ ports: [1, 2] }, { ports: [1] })).toBe(false);
});

test('a selector picks a superset of its labels, and an empty one picks nothing', () => {
  const labels = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.string());
  fc.assert(
    fc.property(
      labels,
      labels,
      (wanted, others) => selects(wanted, { ...others, ...wanted }) === Object.keys(wanted).length > 0,
    ),
  );
});

const manifest =
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\nmode: 0644\nday: 2026-01-01\nport: $' + '{port}\n';
test.each([
  ['as it is', manifest],
  ['with CRLF and a BOM', `\ufeff${manifest.replaceAll('\n', '\r\n')}`],
  ['with CR alone', manifest.replaceAll('\n', '\r')],
  ['among empty documents', `---\n# A title\n---\n${manifest}---\n`],
])('a manifest is read as Kubernetes reads it, %s', (_how, text) => {
  const read = readManifests(join(scratch({ 'a.yaml': text }), 'a.yaml'), { port: 80 });
  expect(read).toEqual([
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, mode: 420, day: '2026-01-01', port: 80 },
  ]);
});

test('a wait that runs out names the last obstacle', async () => {
  await expect(waitFor('the pod', () => Promise.reject(new Error('refused')), 0)).rejects.toThrow('the pod: refused');
});

test("a Service's first port and the target's port each have a matching command", () => {
  const app = appOf();
  const manifests = new Manifests(app.manifests, app.target);
  expect([manifests.servicePort().name, manifests.targetServicePort().name]).toEqual(['metrics', 'http']);
  expect(commandsFor({}, app.target).patchPort({ port: 1 })).toContain('/spec/ports/0/port');
  expect(commandsFor({}, app).patchPort({ port: 1 })).toContain('/spec/ports/1/port');
});
