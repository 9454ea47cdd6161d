import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseYaml, toYaml } from '../../src/api/yaml.ts';
import { annotatedSettings } from '../../src/staging/check/settings.ts';
import { parseDocuments } from '../../src/staging/lint/input/parse.ts';
import { lint } from '../../src/staging/lint/lint.ts';
import { manifestsIn } from '../../src/staging/lint/model/manifest.ts';
import { messageOf } from '../../src/util/problem.ts';
import { freshCli, root, scratch } from '../support/cli.ts';
import { decoded } from '../support/secrets.ts';

const cwd = join(root, 'test/fixtures/secrets');

describe('lint', () => {
  test.each(['text', 'json', 'sarif', 'github'])('names each line, and shows no value, as %s', async (format) => {
    const { all } = await freshCli()(`lint lint-secret-values.yaml unquoted-password.yaml --format ${format}`, { cwd });
    expect(all).not.toMatch(/hunter2|987654321|55512345678|123412341234|S3cret|boolean true/);
    for (const line of [5, 15, 26, 27]) expect(all).toMatch(new RegExp(`(:|=|ine": ?)${line}\\b`));
    expect(all).toContain('5433');
  });

  test('shows no part of a password, however it is typed', () => {
    const pod = (lines) =>
      `apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n  - name: web\n    image: web\n${lines}\n---\n${toYaml({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'db' }, spec: { ports: [{ port: 5432 }] } })}`;
    const places = [
      (text) => `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  password: ${text}\n`,
      (text) => pod(`    env:\n    - name: DB_PASSWORD\n      value: ${text}`),
      (text) => pod(`    env:\n    - DB_PASSWORD=${text}`),
      (text) =>
        `${pod('    env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: other}}}]')}---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {password: a,${text}, user: me}\n`,
      (text) => pod(`    args:\n    - --password\n    - ${text}`),
      (text) => pod(`    env:\n    - name: URL\n      value: postgres://db:${text}@db/shop`),
    ];
    const start = fc.constantFrom(
      '',
      '*',
      '!',
      '!!',
      '!a!',
      '&',
      '%',
      '@',
      '`',
      '|',
      '>',
      '[',
      '{',
      '"',
      "'",
      '$ABC',
      'db:',
      '!<',
    );
    const end = fc.constantFrom('', ';x', ',x', '=', '$(X)', '!', '"');
    fc.assert(
      fc.property(fc.constantFrom(...places), start, end, (place, first, last) => {
        let said = '';
        try {
          said = JSON.stringify(
            lint(parseDocuments(place(`${first}31337${last}`)).flatMap((each) => manifestsIn(each, 'a.yaml'))),
          );
        } catch (error) {
          said = messageOf(error);
        }
        expect(said).not.toContain('31337');
      }),
      { numRuns: 1500 },
    );
  });
});

describe('hook', () => {
  test.each(['', ' --json'])('has no token and no template, and keeps every text%s', async (flags) => {
    const { stdout, stderr } = await freshCli()(`hook --config hook-annotations-config.yaml${flags}`, { cwd });
    expect(decoded(stdout)).not.toContain('s3cr3t');
    expect(stdout).not.toContain('{{');
    expect(stderr).toContain(
      "kubectl create secret generic faultdrill-check-headers --from-literal 'payments.authorization=VALUE'",
    );
    const objects = flags ? JSON.parse(stdout).items : parseYaml(stdout);
    const { metadata, spec } = objects.find(({ kind }) => kind === 'Job').spec.template;
    expect(metadata.annotations.other).toBe('rel={{ .Release.Name }}');
    expect(spec.volumes[0].secret.secretName).toBe('faultdrill-check-headers');
    expect(JSON.parse(objects.at(-1).data['input.json']).options.config.services.payments).toMatchObject({
      path: '/x{{.Release.Name}}',
      headers: {
        'X-A': '{{{ .Release.Name }}} $(id)',
        Authorization: { secretKeyRef: { key: 'payments.authorization' } },
      },
    });
  });

  test.each([
    ['path: /a?token=Abc123def', /has a credential/],
    ['path: /a?code=aB3dE5fG7hI9', /has a credential/],
    ['headers: {Authorization:Bearer abc123}', /^(?!.*abc123).*Authorization/s],
    ['headers: {Authorization: *abc123}', /^(?!.*abc123).*in quotes/s],
    ['headers: {A: {secretKeyRef: {name: a}}}', /a.yaml:2: .*secretKeyRef.key: is missing/],
    ['headers: {A: {secretKeyRef: {name: a, key: ../b}}}', /must be a key/],
  ])('refuses %s', async (settings, message) => {
    const own = scratch({ 'a.yaml': `services:\n  web: {${settings.replace(/: (\/.*)/, ': "$1"')}}\n` });
    expect(await freshCli()('hook --config a.yaml', { cwd: own })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

test("a Service's annotation cannot ask for a Secret in a header", () => {
  const annotations = { 'faultdrill/check': 'ports: {80: {headers: {A: {secretKeyRef: {name: a, key: b}}}}}' };
  expect(() => annotatedSettings({ metadata: { name: 'web', annotations } })).toThrow('only the --config file');
});
