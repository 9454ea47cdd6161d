import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loopbackWithoutProxy } from '../../src/cluster/supplies/machine.ts';
import { withoutSecrets } from '../../src/util/secrets.ts';

test('a secret is removed in every form that a log has it, and the text around it stays', () => {
  const forms = [
    (secret) => `"HTTPS_PROXY=http://me:${secret}@proxy:3128",`,
    (secret) => `HTTP Proxy: socks5://me:p@${secret}@proxy`,
    (secret) => `http_proxy=me:${secret}@proxy:3128`,
    (secret) => `    client-key-data: ${secret}`,
    (secret) => `{\\"token\\":\\"${secret}\\"}`,
    (secret) => `Authorization: Bearer ${secret}`,
    (secret) => `--certificate-key=${secret}`,
    (secret) => `eyJhbGci.${secret}.c2ln`,
    (secret) => `-----BEGIN EC PRIVATE KEY-----\n${secret}\n-----END EC PRIVATE KEY-----`,
  ];
  fc.assert(
    fc.property(fc.constantFrom(...forms), fc.stringMatching(/^Z[\w-]{12,60}$/), (form, secret) => {
      const cleaned = withoutSecrets(`before\n${form(secret)}\nafter`);
      expect(cleaned).not.toContain(secret);
      expect(cleaned).toMatch(/^before\n.*\[removed].*\nafter$/);
    }),
  );
});

test('what only looks like a login stays', () => {
  const text = 'docker://busybox@sha256:08 https://10.96.0.1/livez getty@tty1.service http://proxy:3128/a@b';
  expect(withoutSecrets(text)).toBe(text);
});

test("a drill's shell keeps the user's own exceptions to the proxy, and adds localhost once", () => {
  expect(loopbackWithoutProxy({ NO_PROXY: 'corp' })).toEqual({});
  const env = { http_proxy: 'p', ...loopbackWithoutProxy({ http_proxy: 'p', NO_PROXY: '.corp, localhost' }) };
  expect(loopbackWithoutProxy(env).no_proxy).toBe('.corp,localhost,127.0.0.1');
  expect(loopbackWithoutProxy({ http_proxy: 'p', no_proxy: '*' }).NO_PROXY).toBe('*');
});
