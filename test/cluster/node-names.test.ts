import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findNode, parseNodeArguments, shortName } from '../../src/cluster/node-names.ts';
import { nodeNames } from '../../src/cluster/record.ts';

test('every node is found by its whole name and by its short one, whatever the drill is called', () => {
  const cluster = fc.constantFrom('faultdrill-abc-default', 'faultdrill-abc-worker', 'faultdrill-abc-control-plane');
  fc.assert(
    fc.property(cluster, fc.integer({ min: 1, max: 5 }), (cluster, count) => {
      const names = nodeNames({ cluster }, count);
      for (const name of names)
        for (const typed of [name, shortName(name), `node/${name}`, ` ${name.toUpperCase()}`])
          expect(findNode(names, typed)).toBe(name);
    }),
  );
});

test.each([
  [[], { command: [] }],
  [['ls', '--name', 'x'], { command: ['ls', '--name', 'x'] }],
  [['--', 'ls'], { command: ['ls'] }],
  [['--name', 'worker'], { name: 'worker', command: [] }],
  [['--name', 'worker', '--', 'ls', '--'], { name: 'worker', command: ['ls', '--'] }],
  [['--name=worker', 'ls'], { name: 'worker', command: ['ls'] }],
])('node %j', (args, expected) => expect(parseNodeArguments(args)).toEqual(expected));

test.each([[['--name']], [['--name=']], [['--name', '--', 'ls']]])('node %j lacks a name', (args) => {
  expect(() => parseNodeArguments(args)).toThrow('--name needs the name of a node.');
});
