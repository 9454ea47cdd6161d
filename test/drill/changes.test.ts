import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseHistory } from '../../src/cluster/node-history.ts';
import { fieldsDiff } from '../../src/drill/changes/diff.ts';
import { changedFields } from '../../src/drill/changes/fields.ts';
import { hiding, namedSecretsIn, secretsOf } from '../../src/drill/changes/secrets.ts';
import { secret } from '../support/secrets.ts';

const key = fc.constantFrom('a', 'b', 'name', 'constructor');
const { value: fields } = fc.letrec((tie) => ({
  value: fc.dictionary(
    key,
    fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('x', 'y', 1, true),
      tie('value'),
      fc.array(tie('value'), { maxLength: 2 }),
    ),
    { noNullPrototype: true },
  ),
}));

describe('changedFields', () => {
  test('finds nothing in a copy, and the same paths in both directions', () => {
    const paths = (a, b) =>
      changedFields(a, b)
        .map(({ path }) => path.join('/'))
        .sort();
    fc.assert(
      fc.property(fields, fields, (a, b) => {
        expect(paths(a, structuredClone(a))).toEqual([]);
        expect(paths(a, b)).toEqual(paths(b, a));
      }),
    );
  });

  test('the diff of one container has its name, and no other container or field', () => {
    const pod = (memory) => ({
      containers: [
        { name: 'proxy', image: 'proxy:1' },
        { name: 'app', image: 'app:1', resources: { limits: { memory } } },
      ],
    });
    const [before, after] = [pod('1Mi'), pod('64Mi')];
    after.containers.reverse();
    const paths = changedFields(before, after).map(({ path }) => path);
    expect(paths).toEqual([['containers', 'app', 'resources', 'limits', 'memory']]);
    expect(fieldsDiff(before, after, paths).replace(/ +/g, ' ').split('\n')).toEqual([
      ' containers:',
      ' - name: app',
      ' resources:',
      ' limits:',
      '- memory: 1Mi',
      '+ memory: 64Mi',
    ]);
  });
});

describe('secrets', () => {
  test('a secret is hidden in any text or key, plain or encoded', () => {
    const secret = fc.string({ minLength: 6 }).map((text) => `Z${text}9`);
    const spell = fc.constantFrom(
      (text) => text,
      (text) => btoa(text),
      (text) => btoa(`${text}\n`),
      (text) => JSON.stringify(text),
      (text) => encodeURIComponent(text),
      (text) => encodeURIComponent(text).replace(/%../g, (code) => code.toLowerCase()),
      (text) => btoa(`app:${text}`),
      (text) => btoa(JSON.stringify({ auth: btoa(`me:${text}`) })),
    );
    fc.assert(
      fc.property(secret, spell, fc.string(), (value, spelling, around) => {
        const pasted = `${around} ${spelling(value)} ${around}`;
        const shown = hiding([value])({ list: [{ [pasted]: pasted }] });
        for (const text of Object.entries(shown.list[0]).flat()) expect(text).not.toContain(spelling(value));
      }),
    );
  });

  test.each([
    'postgres://app:p%40ss%2Fw0rd@db:5432/shop',
    'Server=db;Password=p@ss/w0rd;',
    'app:p@ss/w0rd',
    JSON.stringify({ auths: { 'registry.example.test': { auth: btoa('app:p@ss/w0rd') } } }),
    'db:\n  password: p@ss/w0rd\n',
  ])('the password in %j is a secret by itself', (value) => {
    const hide = hiding(secretsOf([secret({ value })], []));
    expect(hide(['p@ss/w0rd', 'p%40ss%2fw0rd', `Basic ${btoa('app:p@ss/w0rd')}`])).toEqual([
      '(hidden)',
      '(hidden)',
      'Basic (hidden)',
    ]);
  });

  test.each([
    [{ env: [{ name: 'DB_PASSWORD', value: 'hunter2' }] }, ['hunter2']],
    ['kubectl create secret generic a --from-literal=key=hunter2', ['hunter2']],
    ["API_TOKEN='hunter 2' curl x", ['hunter 2']],
    [{ env: [{ name: 'TOKEN_FILE', value: '/etc/token' }] }, []],
    ['kubectl create configmap a --from-literal=mode=fast', []],
  ])('in %j, the secrets by name are %j', (value, expected) => expect(namedSecretsIn(value)).toEqual(expected));
});

test("the node's history has a time for each command, and a command may have several lines", () => {
  expect(parseHistory('#1800000000.250\n\n#1800000001\nls /\n#1800000002.500\nsh -c a\nb\n')).toEqual([
    { at: '2027-01-15T08:00:01.000Z', command: 'ls /' },
    { at: '2027-01-15T08:00:02.500Z', command: 'sh -c a\nb' },
  ]);
});
