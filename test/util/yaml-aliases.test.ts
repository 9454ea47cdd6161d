import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readManifests } from '../../src/api/yaml.ts';
import { readEventFile } from '../../src/gameday/event/file.ts';
import { readConfig } from '../../src/staging/check/settings.ts';
import { scratch } from '../support/cli.ts';

const fileOf = (text) => join(scratch({ 'a.yaml': text }), 'a.yaml');
const lines = (count, lineOf) => Array.from({ length: count }, (_each, index) => `${lineOf(index)}\n`).join('');
const head = 'apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n';

test.each([120, 5000])('one anchor may be used %i times, in a manifest and in a file of settings', (count) => {
  const [{ items }] = readManifests(fileOf(`${head}first: &a {port: 80}\nitems:\n${lines(count, () => '- *a')}`));
  items[0].port = 81;
  expect([items.length, items.at(-1)]).toEqual([count, { port: 80 }]);
  const uses = lines(count, (index) => `  s${index}: ${index % 2 ? '*a' : '{<<: *a}'}`);
  const { services } = readConfig(fileOf(`services:\n  first: &a {path: /x}\n${uses}`));
  expect(Object.values(services).filter(({ path }) => path === '/x')).toHaveLength(count + 1);
});

test.each([
  [`a0: &a0 [x]\n${lines(40, (index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]`)}`, /expand to more/],
  [
    `a0: &a0 {x: y}\n${lines(40, (index) => `a${index + 1}: &a${index + 1} {<<: [*a${index}, *a${index}]}`)}`,
    /expand to more/,
  ],
  ['a: &a [*a]\n', /inside the value/],
])('aliases that expand without bound are refused: %#', (text, message) => {
  expect(() => readManifests(fileOf(head + text))).toThrow(message);
  expect(() => readEventFile(fileOf(text), () => {})).toThrow(message);
});
