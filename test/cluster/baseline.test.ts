import { expect, test } from 'vitest';
import { undoCommands } from '../../src/cluster/baseline/node.ts';

test('a change on the node is undone only if that can be done reliably', () => {
  expect(undoCommands({}, { "file /tmp/it's": '644' })).toEqual(["rm -rf '/tmp/it'\\''s'"]);
  expect(() => undoCommands({ 'file /usr/bin/kubelet': '755' }, {})).toThrow('cannot be undone reliably');
});
