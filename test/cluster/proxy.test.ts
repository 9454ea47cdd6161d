import { expect, test } from 'vitest';
import { loopbackWithoutProxy } from '../../src/cluster/supplies/machine.ts';

test("a drill's shell keeps the user's NO_PROXY hosts, and adds localhost once", () => {
  expect(loopbackWithoutProxy({ NO_PROXY: 'corp' })).toEqual({});
  const env = { http_proxy: 'p', ...loopbackWithoutProxy({ http_proxy: 'p', NO_PROXY: '.corp, localhost' }) };
  expect(loopbackWithoutProxy(env).no_proxy).toBe('.corp,localhost,127.0.0.1');
  expect(loopbackWithoutProxy({ http_proxy: 'p', no_proxy: '*' }).NO_PROXY).toBe('*');
});
