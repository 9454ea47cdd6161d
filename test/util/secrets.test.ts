import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutSecrets } from '../../src/util/secrets.ts';

test('a secret is removed in every form that appears in logs, and the text around it stays', () => {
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

test('text that only resembles a credential is kept', () => {
  const text = 'docker://busybox@sha256:08 https://10.96.0.1/livez getty@tty1.service http://proxy:3128/a@b';
  expect(withoutSecrets(text)).toBe(text);
});
