import { expect, test } from 'vitest';
import { repairs } from '../../src/cluster/baseline/node.ts';
import { isRemote, judgeEngine } from '../../src/cluster/host/engines.ts';

test.each([
  [{ SecurityOptions: ['name=rootless'], CgroupVersion: '1' }, '/usr/bin/docker', ['blocker']],
  [{ SecurityOptions: ['name=rootless'], CgroupVersion: '2', CgroupDriver: 'systemd' }, '/usr/bin/docker', []],
  [
    { host: { security: { rootless: true }, cgroupVersion: 'v2', cgroupControllers: ['pids'] } },
    '/usr/bin/podman',
    ['blocker'],
  ],
  [{ OSType: 'windows' }, '/usr/bin/docker', ['blocker']],
  [{ MemTotal: 2 ** 30 }, '/snap/bin/docker', ['warning', 'warning']],
])('an engine that reports %j is judged', (info, path, levels) => {
  expect(judgeEngine(info, path).map(({ level }) => level)).toEqual(levels);
});

test('only an engine on this machine is used', () => {
  const addresses = [
    'unix:///run/docker.sock',
    'tcp://127.0.0.1:2375',
    'ssh://core@localhost:22',
    'tcp://localhost.example:1',
  ];
  expect(addresses.map(isRemote)).toEqual([false, false, false, true]);
});

test('a change on the node is undone only where the undo is sure', () => {
  expect(repairs({}, { "file /tmp/it's": '644' })).toEqual(["rm -rf '/tmp/it'\\''s'"]);
  expect(() => repairs({ 'file /usr/bin/kubelet': '755' }, {})).toThrow('no sure undo');
});
