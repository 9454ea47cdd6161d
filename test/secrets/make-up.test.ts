import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dataOfSecret } from '../../src/kube/objects.ts';
import { makeUp } from '../../src/secrets/make-up.ts';
import { ofSameShape } from '../../src/secrets/shapes.ts';
import { scratch } from '../support/cli.ts';
import { configMap, decoded, podWith, secret } from '../support/secrets.ts';

const passwords = fc.stringMatching(/^[!-~]{4,20}$/).map((text) => `Zq7${text}x9Y`);

test('a password is gone from every place and spelling, and all places agree on the new one', () => {
  fc.assert(
    fc.property(passwords, (password) => {
      const url = `postgres://app:${encodeURIComponent(password)}@db:5432/shop?sslmode=disable`;
      const basic = btoa(`app:${password}`);
      const login = JSON.stringify({ auths: { 'registry.example.test': { username: 'app', password, auth: basic } } });
      const { objects, kept } = makeUp([
        secret({ password, url, '.dockerconfigjson': login }),
        configMap({ 'app.json': JSON.stringify({ db: { login: password } }), DATABASE: url }),
        podWith({
          args: ['--login', password],
          env: [{ name: 'SOME_NAME', value: password }],
          readinessProbe: { httpGet: { port: 80, httpHeaders: [{ name: 'Authorization', value: `Basic ${basic}` }] } },
        }),
      ]);
      const [data, { data: settings }, { spec }] = [dataOfSecret(objects[0]), objects[1], objects[2]];
      const [{ args, env, readinessProbe }] = spec.containers;
      const [auth] = Object.values(JSON.parse(data['.dockerconfigjson']).auths);
      const all = [
        ...[data.password, new URL(data.url).password, auth.password, atob(auth.auth).slice(4)],
        ...[JSON.parse(settings['app.json']).db.login, new URL(settings.DATABASE).password, args[1], env[0].value],
        atob(readinessProbe.httpGet.httpHeaders[0].value.slice(6)).slice(4),
      ];
      expect([new Set(all).size, kept, data.password.length]).toEqual([1, [], password.length]);
      expect(data.password).not.toBe(password);
      expect(data.url).toBe(url.replace(encodeURIComponent(password), data.password));
    }),
  );
});

const canary = 'Canary7pw9Xy';

test.each([
  ['a variable', podWith({ env: [{ name: 'DB_PASS', value: canary }] })],
  ['a variable with a doubtful name', podWith({ env: [{ name: 'APP_KEY', value: canary }] })],
  ['an option', podWith({ args: [`--api-token=${canary}`] })],
  ['the argument after an option', podWith({ args: ['--requirepass', canary] })],
  ['a script', podWith({ command: ['sh', '-c', `PGPASSWORD=${canary} psql`] })],
  [
    'a login of curl',
    podWith({ livenessProbe: { exec: { command: ['sh', '-c', `curl -u me:${canary} localhost`] } } }),
  ],
  [
    'a bearer token',
    podWith({ livenessProbe: { httpGet: { httpHeaders: [{ name: 'authorization', value: `Bearer ${canary}` }] } } }),
  ],
  ['a cookie', podWith({ livenessProbe: { httpGet: { httpHeaders: [{ name: 'Cookie', value: `s=${canary}` }] } } })],
  ["a probe's path", podWith({ livenessProbe: { httpGet: { path: `/health?token=${canary}` } } })],
  ['YAML', configMap({ 'a.yaml': `db:\n  password: "${canary}"\n` })],
  ['properties', configMap({ 'a.properties': `spring.datasource.password = ${canary}\n` })],
  ['SQL', configMap({ 'a.sql': `CREATE USER app WITH PASSWORD '${canary}';\n` })],
  ['XML', configMap({ 'a.xml': `<db>\n<password>${canary}</password></db>` })],
  ['a MySQL address', configMap({ dsn: `app:${canary}@tcp(db:3306)/shop` })],
  [
    'a custom resource',
    { apiVersion: 'example.test/v1', kind: 'Db', metadata: { name: 'a' }, spec: { adminPassword: canary } },
  ],
  ['a key with any name', secret({ stripe: canary })],
  ['a webhook', secret({ hook: `https://chat.example.test/hooks/${canary}` })],
  ['a connection string', secret({ db: `Server=db;User Id=app;Password=${canary};` })],
  ['a file of variables', secret({ '.env': `# The app\nMODE=production\nOTHER=${canary}\n` })],
  ['a file with a bare word', secret({ 'users.txt': `me\n${canary}\n` })],
  ['a file with a plain word under any name', secret({ 'a.yaml': 'mode: test\nmagic: canary\n' })],
  ['a binary file', secret({ store: `\0${canary}` })],
  [
    'a key of OpenSSH',
    configMap({ id: `-----BEGIN OPENSSH PRIVATE KEY-----\n${canary}\n-----END OPENSSH PRIVATE KEY-----\n` }),
  ],
])('a secret in %s is not shared', (_name, object) => {
  expect(decoded(JSON.stringify(object))).toMatch(/canary/i);
  expect(decoded(JSON.stringify(makeUp([object]).objects))).not.toMatch(/canary/i);
});

test.each([
  secret({ host: 'db', port: '5432', user: 'postgres', LOG_LEVEL: 'info', debug: 'false', DB_HOST: 'db.example.test' }),
  secret({ 'a.yaml': 'server:\n  port: 8080\nupstream: http://web:80/v1/orders\n' }),
  podWith({
    env: [
      { name: 'ALLOW_EMPTY_PASSWORD', value: 'yes' },
      { name: 'PASSWORD_FILE', value: '/run/password' },
      { name: 'TOKEN_TTL', value: '3600' },
      { name: 'DB_PASSWORD', value: '$(FROM_SECRET)' },
      { name: 'URL', value: 'postgres://app:$(PASSWORD)@db/shop' },
    ],
    command: ['sh', '-c', 'PGPASSWORD="$PASSWORD" psql; redis-cli -a $PASSWORD ping; mysql -p"$(cat /run/password)"'],
  }),
  configMap({
    'nginx.conf':
      'location / {\n proxy_pass http://web;\n fastcgi_pass php:9000;\n proxy_set_header Authorization $http_authorization;\n}',
    'a.js':
      "const token = req.headers.authorization;\nconst password = read('password');\nif (token === password) go();\n",
  }),
])('settings and code stay as they are: %#', (object) => {
  const named = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'db' } };
  expect(makeUp([object, named]).objects[0]).toEqual(object);
});

test('a password that is also a name changes only where it is a password', () => {
  const [own, pod] = makeUp([
    secret({ password: 'postgres', url: 'postgres://postgres:postgres@postgres/shop' }),
    podWith({ image: 'postgres', args: ['postgres'], env: [{ name: 'PGPASSWORD', value: 'postgres' }] }),
  ]).objects;
  const { password, url } = dataOfSecret(own);
  expect([password === 'postgres', url]).toEqual([false, `postgres://postgres:${password}@postgres/shop`]);
  expect(pod.spec.containers[0]).toMatchObject({ image: 'postgres', args: ['postgres'], env: [{ value: password }] });
});

test('a made-up value has the form of the real one, and depends on nothing else of it', () => {
  const forms = [
    /^[1-9][0-9]{7}$/,
    /^[a-f][0-9][0-9a-f]{62}$/,
    /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/,
    /^Z[A-Za-z0-9+/]{42}=$/,
    /^\$2y\$10\$[./A-Za-z0-9]{53}$/,
  ];
  for (const form of forms)
    fc.assert(
      fc.property(fc.stringMatching(form), (value) => {
        expect(ofSameShape(value, 'here')).toMatch(new RegExp(form.source.replace('Z[', '[A-Za-z0-9][')));
      }),
    );
  expect(ofSameShape('Abcd3efgh', 'here')).toBe(ofSameShape('9zyxWvuts', 'here'));
});

describe('keys and certificates, as openssl sees them', () => {
  test.each(['rsa:2048', 'ec -pkeyopt ec_paramgen_curve:P-384', 'ed25519'])('%s', async (type) => {
    const cwd = scratch();
    const sh = async (script) => (await execa('sh', ['-ec', script], { cwd })).stdout;
    await sh(`
      openssl req -x509 -newkey ${type} -nodes -keyout ca.key -out ca.crt -subj /CN=Team-CA
      openssl req -x509 -newkey ${type} -nodes -keyout tls.key -out tls.crt -subj /CN=web -addext subjectAltName=DNS:web.shop.svc -CA ca.crt -CAkey ca.key
      openssl pkey -in tls.key -traditional -out old.key 2>/dev/null || cp tls.key old.key`);
    const read = (name) => readFileSync(join(cwd, name), 'utf8');
    const before = { 'tls.key': read('tls.key'), 'tls.crt': read('tls.crt'), 'old.key': read('old.key') };
    const { objects, kept } = makeUp([
      secret(before),
      configMap({ 'a.json': JSON.stringify({ ca: read('ca.crt') }) }),
      {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'Hook',
        metadata: { name: 'a' },
        caBundle: btoa(read('ca.crt')),
      },
    ]);
    const after = { ...dataOfSecret(objects[0]), 'ca.crt': JSON.parse(objects[1].data['a.json']).ca };
    expect([kept, atob(objects[2].caBundle)]).toEqual([[], after['ca.crt']]);
    const oldKey = await sh('openssl pkey -in tls.key -pubout');
    for (const [name, text] of Object.entries(after)) writeFileSync(join(cwd, name), text);
    expect(await sh('openssl verify -check_ss_sig -CAfile ca.crt -verify_hostname web.shop.svc tls.crt')).toBe(
      'tls.crt: OK',
    );
    const keys = await Promise.all(
      ['pkey -in tls.key -pubout', 'pkey -in old.key -pubout', 'x509 -in tls.crt -noout -pubkey'].map((args) =>
        sh(`openssl ${args}`),
      ),
    );
    expect([new Set(keys).size, keys.includes(oldKey)]).toEqual([1, false]);
  });
});

const other = 'Other8tok3nValue0';
const inCommand = (...command) => podWith({ readinessProbe: { exec: { command } } });
const registryLogin = (username, password) =>
  secret({
    '.dockerconfigjson': JSON.stringify({
      auths: { 'registry.example.test': { username, password, auth: btoa(`${username}:${password}`) } },
    }),
  });

test.each([
  registryLogin('_json_key', JSON.stringify({ type: 'service_account', private_key_id: canary }, null, 2)),
  registryLogin('me', 'correct canary battery'),
  ...[
    `smtp://noreply@example.test:${canary}@smtp.example.test:587`,
    `https://${canary}:x-oauth-basic@git.example.test/a.git`,
    `https://${canary}:@api.example.test/`,
    `nats://${canary}@nats:4222`,
    'Server=db;Password=correct canary battery;User Id=app',
    'Server=db;Password=Tr0ub4dor,canary;',
    `Endpoint=sb://bus.example.test/;SharedAccessKey=Zm9vMGFi+${canary}=`,
    `api-key=${other},x-team=${canary}`,
    'user=me,password=abc123,pin=canary',
  ].map((address) => secret({ address })),
  secret({ PASSWORD: `ab://${canary}` }),
  secret({ JAVA_OPTS: `-Xmx1g -Dlicence=${canary}` }),
  ...['PASSWORD_POSTGRES', 'TOKEN_AWS', 'DBPASS', 'dbPass', 'API_KEY_2'].map((name) =>
    podWith({ env: [{ name, value: 'canary' }] }),
  ),
  inCommand('mysqladmin', 'ping', '-pcanary'),
  inCommand('redis-cli', '-a', 'correct canary', 'ping'),
  inCommand('curl', '-u', 'admin:canary', 'localhost'),
  podWith({ command: ['mongosh'], args: ['-p', 'canary'] }),
  ...[
    'b.password=Ab1;canary',
    'b.password=correct canary',
    'db.password=Xy7[canary',
    'db.password=Xy7(canary',
    'password: $' + '{DB_PASSWORD:canary}',
    'export A=$' + '{PGPASSWORD:-canary}',
    '  password canary',
    'HTTP_Passwd canary',
    "define('DB_PASSWORD', 'canary');",
    "['password' => 'canary']",
    '<property name="password" value="canary"/>',
    '- name: DB_PASSWORD\n  value: canary',
    'password: |\n  canary',
    'db: {password: canary, user: me}',
    'proxy_set_header X-Api-Key "canary";',
  ].map((line) => configMap({ file: `# Settings\n${line}\n` })),
  {
    ...{ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'a' } },
    spec: { mountOptions: ['password=canary'], csi: { volumeAttributes: { password: 'canary' } } },
  },
])('the whole of a credential is made up, and nothing needs the private file: %#', (object) => {
  const { objects, kept } = makeUp([object]);
  expect(decoded(JSON.stringify(object))).toMatch(/canary/i);
  expect(decoded(JSON.stringify(objects))).not.toMatch(/canary/i);
  expect(kept).toEqual([]);
});

test.each([
  'postgres://app:1234/canary@db/app',
  'nats://canary@nats',
  `a: 1\nhook: https://chat.example.test/${canary}\n`,
  'abcdefghijklmnopqrstuvcanaryQQ=\nzyxwvutsrqponmlkjihgcanaryZZ=',
])("a Secret's value that is not understood is private: %#", (value) => {
  const { objects, kept } = makeUp([secret({ value })]);
  expect([kept.length, /canary/i.test(decoded(JSON.stringify(objects)))]).toEqual([1, false]);
});

test.each([
  configMap({
    'a.py': 'connect(host=h, password=pw)\npassword = given\n',
    inline: 'const o = { password: password, user };\nconnect(host=h, password=db_password)\n',
    'postgresql.conf': 'password_encryption = scram-sha-256\nport = 5432\n',
    'nats.conf': 'authorization {\n}\n',
    'index.html': 'Password: <input name=p>\n<p>Token expired.</p>\n',
    'wait.sh': `until mysqladmin ping -h db -uroot -p$MYSQL_ROOT_PASSWORD; do sleep 1; done
      A=$(redis-cli -a $REDIS_PASSWORD); PGPASSWORD="$dbPass" TOKEN=$token_1 run
      docker login --password-stdin registry.local; mkdir -p data; mysql -p shop`,
  }),
  podWith({
    env: Object.entries({
      TOKEN_SERVICE_HOST: 'token-svc',
      AUTHORIZATION_SERVER: 'auth.shop.svc',
      TOKEN_ALGORITHM: 'HS256',
      PASSWORD_ENCODER: 'bcrypt',
      SECRETS_BACKEND: 'vault',
      TOKEN_LIFETIME: 'PT15M',
      TOKENIZER_MODEL: 'bert-base-uncased',
      CACHE_BYPASS: 'admin',
      SECRET_KEY_CMD: 'cat key',
      'nginx.ingress.kubernetes.io/auth-secret': 'shop/login',
    }).map(([name, value]) => ({ name, value })),
  }),
  secret({
    ...{ TZ: 'Europe/Berlin', JAVA_OPTS: '-Xmx512m -Xms256m', JWT_SECRET_EXPIRES_IN: '15m' },
    ...{ db: 'postgres://db/shop2024db', realm: 'https://sso/realms/b2b-portal' },
  }),
])('what only speaks of a credential stays as it is: %#', (object) => {
  expect(makeUp([object, secret({ password: 'password' })]).objects[0]).toEqual(object);
});

test('a command keeps what follows its password', () => {
  const script = (password) => `until mysqladmin -p${password}; do A=$(redis-cli -a ${password}); done`;
  const [own, { data }] = makeUp([secret({ password: 'redis' }), configMap({ a: script('redis') })]).objects;
  expect(data.a).toBe(script(dataOfSecret(own).password));
});
