import { expect, test } from 'vitest';
import { proxyFor } from '../../src/kube/proxy.ts';

test.each([
  ['https://api.corp.test', '', true],
  ['https://127.0.0.1:6443', '', false],
  ['https://[::1]:6443', '', false],
  ['https://api.corp.test', '*', false],
  ['https://api.corp.test', 'other.test, CORP.test', false],
  ['https://corp.test', '.corp.test', true],
  ['https://mycorp.test', 'corp.test', true],
  ['https://api.corp.test', 'corp.test:443', false],
  ['https://api.corp.test:6443', 'corp.test:443', true],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8,10.0.0.0/99', true],
  ['https://[fd00::1]', 'fd00::/8', false],
  ['http://api.corp.test', '', false],
])('whether %s with NO_PROXY=%s goes through HTTPS_PROXY is %s', (server, no_proxy, isProxied) => {
  expect(proxyFor(server, { HTTPS_PROXY: 'proxy.test:3128', no_proxy })).toBe(
    isProxied ? 'http://proxy.test:3128' : undefined,
  );
});
