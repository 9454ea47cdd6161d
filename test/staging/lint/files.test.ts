import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { toYaml } from '../../../src/api/yaml.ts';
import { freshCli, root, scratch } from '../../support/cli.ts';
import { planFor } from '../../support/drills.ts';

const cli = freshCli();
const samples = join(root, 'test/staging/lint/samples');
const sample = readFileSync(join(samples, 'targetport-number/broken.yaml'), 'utf8');
const findingsIn = async (input) => JSON.parse((await cli('lint - --json', { input })).stdout).findings;

test.each(readdirSync(samples))('the faulty object in %s is reported, and its fixed form is clean', async (name) => {
  const read = (file) => readFileSync(join(samples, name, file), 'utf8');
  const [first] = await findingsIn(read('broken.yaml'));
  expect(read('about.txt')).toMatch(new RegExp(`${first.kind}\\W+(\\S+/)?${first.name}\\b`));
  expect(await findingsIn(read('fixed.yaml'))).toEqual([]);
});

test.each(readdirSync(join(samples, '../quiet')))('the healthy shape in %s has no finding', async (name) => {
  expect(await findingsIn(readFileSync(join(samples, '../quiet', name)))).toEqual([]);
});

const items = parseAllDocuments(sample).map((document) => document.toJS());
test.each([
  ['CRLF and a BOM', `\ufeff${sample.replaceAll('\n', '\r\n')}`],
  ['empty documents', `---\n# Source: chart\n---\n${sample}\n---\n`],
  ['a List in JSON', JSON.stringify({ kind: 'List', items }, null, '\t')],
  [
    'JSON objects that follow each other',
    items
      .filter(Boolean)
      .map((item) => JSON.stringify(item, null, 2))
      .join('\n'),
  ],
  ['an OpenShift Template', toYaml({ apiVersion: 'template.openshift.io/v1', kind: 'Template', objects: items })],
  ['UTF-16', `\ufeff${sample}`, 'utf16le'],
])('%s gives the same finding, at the line of the field', async (_how, text, encoding = 'utf8') => {
  const findings = await findingsIn(Buffer.from(text, encoding));
  expect(findings).toMatchObject([{ rule: 'target-port-undeclared', severity: 'error', kind: 'Service' }]);
  expect(text.split('\n')[findings[0].line - 1]).toContain('targetPort');
});

test('a missing separator and a variable that was never filled in are named, and cause no other finding', async () => {
  const merged = await findingsIn(sample.replaceAll('---\n', ''));
  expect(merged).toMatchObject([{ rule: 'malformed', message: expect.stringMatching(/apiVersion, kind.*"---"/) }]);
  const unfilled = await findingsIn(sample.replace(/containerPort: \d+/, 'containerPort: $PORT'));
  expect(unfilled).toMatchObject([{ rule: 'unfilled-variable', message: expect.stringContaining('$PORT') }]);
});

const nestedAliases = Array.from({ length: 12 }, (_each, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
test.each([
  [
    'a Helm template',
    'kind: Service\nmetadata:\n  name: {{ .Release.Name }}\n  {{- if .Values.x }}\n',
    /helm template/,
  ],
  ['a file with too many aliases', `a0: &a0 [x]\n${nestedAliases.join('\n')}`, /alias/i],
  ['a file with deep nesting', '['.repeat(50_000), /nest/],
  ['bad YAML', 'a: [1\nb: 2', /bad\.yaml:\d/],
  ['a file that is too large', undefined, /128 MiB/],
])('%s is reported as unreadable, and the other files are still linted', async (_what, text, message) => {
  const cwd = scratch({ 'bad.yaml': text ?? '', 'good.yaml': sample });
  if (!text) truncateSync(join(cwd, 'bad.yaml'), 200 * 2 ** 20);
  const { exitCode, stdout, stderr } = await cli('lint bad.yaml .', { cwd });
  expect(stderr).toMatch(message);
  expect(stdout).toContain('target-port-undeclared');
  expect(exitCode).toBe(2);
});

test('a warning fails only under --strict, and empty input is a usage error', async () => {
  const file = join(samples, 'selector-catches-cronjob/broken.yaml');
  const runs = [cli(['lint', file]), cli(['lint', file, '--strict']), cli('lint -', { input: '' })];
  expect((await Promise.all(runs)).map(({ exitCode }) => exitCode)).toEqual([0, 1, 2]);
});

test('SARIF and GitHub annotations point at the line', async () => {
  const cwd = scratch({ 'a,b.yaml': sample });
  const [{ line }] = await findingsIn(sample);
  const [result] = JSON.parse((await cli('lint . --format sarif', { cwd })).stdout).runs[0].results;
  expect(result.locations[0].physicalLocation.region.startLine).toBe(line);
  expect((await cli('lint . --format github', { cwd })).stdout).toContain(`::error file=a%2Cb.yaml,line=${line},`);
});

test('a finding from standard input is attached to its template if that is here, and otherwise to no file', async () => {
  const [cwd, input] = [scratch({ 'templates/web.yaml': 'spec:\n  targetPort: {{ .Values.port }}\n' }), sample];
  expect((await cli('lint - --format github', { input })).stdout).toMatch(/^::error title=/);
  const [run] = JSON.parse((await cli('lint - --format sarif', { input })).stdout).runs;
  expect(JSON.stringify(run.results)).not.toContain('physicalLocation');
  expect(run.tool.driver.rules.filter(({ fullDescription, help }) => !fullDescription?.text || !help?.text)).toEqual(
    [],
  );
  const rendered = `---\n# Source: shop/templates/web.yaml\n${sample}`;
  expect((await cli('lint - --format github', { cwd, input: rendered })).stdout).toContain(
    'file=templates/web.yaml,line=2,',
  );
});

test('refs lists the objects that refer to a sidecar, but not those that refer to the app', async () => {
  const input = planFor('stale-target-port').revisions[0].objects.map(toYaml).join('---\n');
  const { refs } = JSON.parse((await cli('refs payments --container proxy - --json', { input })).stdout);
  const named = refs.map(({ kind, name }) => `${kind} ${name}`);
  expect(named).toEqual(expect.arrayContaining(['Service payments', 'Ingress payments', 'Deployment payments']));
  expect(named).not.toContain('Service payments-internal');
});
