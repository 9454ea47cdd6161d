import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freshCli, root, scratch } from '../support/cli.ts';
import { scenarios } from '../support/drills.ts';
import { editedScaffold, lineOf } from '../support/scaffold.ts';

const cli = freshCli();

describe("an author's mistake exits 2 before a cluster is needed, with the file, the line and the cause", () => {
  const service = 'kind: Service\nmetadata:\n';
  test.each([
    ['an exception as it loads', 'scenario.ts', 'export default', 'undefined.MARK;\nexport default', "reading 'MARK'"],
    ['a syntax error', 'scenario.ts', 'export default {', 'export default {{ // MARK', 'Unexpected token'],
    ['an exception in the app', 'scenario.ts', '  const values', '  params.MARK.x;\n  const values', 'app: TypeError'],
    [
      'an exception on one seed only',
      'scenario.ts',
      '  const values',
      "  if (params.seed === 7) throw new Error('MARK');\n  const values",
      'app: MARK',
    ],
    ['an exception in the story', 'scenario.ts', 'story: () =>', 'story: () => MARK +', 'story: ReferenceError'],
    [
      'an object that the app lacks',
      'scenario.ts',
      'manifests.targetServicePort()',
      "manifests.servicePort('MARK')",
      'faults[0].breakManifests: the app has no Service MARK',
    ],
    ['an alias that is not defined', 'app.yaml', 'apiVersion: v1\n', 'apiVersion: *MARK\n', 'not valid YAML'],
    ['YAML that does not parse', 'app.yaml', '  type: NodePort', '  type: NodePort: MARK', 'not valid YAML'],
    [
      'an object in a namespace that does not exist',
      'app.yaml',
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n',
      'apiVersion: v1 # MARK\nkind: ConfigMap\nmetadata:\n  namespace: prod\n',
      'ConfigMap orders is in namespace prod, but the drill runs in orders',
    ],
    [
      "the target's Service in another namespace",
      'app.yaml',
      `apiVersion: v1\n${service}`,
      `apiVersion: v1 # MARK\n${service}  namespace: default\n`,
      'Service orders is in namespace default',
    ],
  ])('%s', async (_what, name, from, to, cause) => {
    const folder = editedScaffold('mine', { [name]: [from, to] });
    const { exitCode, stderr } = await cli(['start', 'mine', '--seed', '7', '--scenarios', folder]);
    const file = join(folder, name);
    expect(stderr).toContain(`${file}:${lineOf(file, 'MARK')}: `);
    expect(stderr).toContain(cause);
    expect(stderr).not.toMatch(/doctor|^\s+at /m);
    expect(exitCode).toBe(2);
  });

  test.each([
    ["team: 'orders'", "team: 'billing'", 'no object has the label team=billing'],
    ["name: 'orders', kind", "name: 'order', kind", 'app.target: the app has no Deployment order'],
    ["kind: 'Deployment'", "kind: 'Deployment', container: 'web'", 'Deployment orders has no container web'],
    [
      'faults: [wrongPort]',
      "faults: [require('faultdrill').faults.srvAsPort]",
      'does not fit this app, because it needs a workload that calls',
    ],
    ['faults: [wrongPort]', "faults: [wrongPort], track: { id: 'nope', position: 1 }", 'track.id'],
    ['faults: [wrongPort]', "faults: [wrongPort], mystery: { pool: 'v1', layer: 1 }", '"v1" is a built-in pool'],
  ])('%s turned to %s', async (from, to, cause) => {
    const folder = editedScaffold('mine', { 'scenario.ts': [from, to] });
    const { exitCode, stderr } = await cli(['start', 'mine', '--scenarios', folder]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(join(folder, 'scenario.ts'))]);
    expect(stderr).toContain(cause);
  });
});

test('an object outside the namespace is never sent to a shared cluster', async () => {
  const folder = editedScaffold('mine', {
    'app.yaml': ['kind: ConfigMap\nmetadata:\n', '$&  namespace: kube-system\n'],
  });
  expect(await cli(['start', 'mine', '--scenarios', folder, '--context', 'staging'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('needs namespace kube-system'),
  });
});

test('a scenario may be made of classes, and its manifests may have an empty namespace', async () => {
  const classes = `class Mine {
    #port = 80;
    get id() { return 'classy'; }
    get symptoms() { return { endpoints: /refused/ }; }
    equip() {}
    edit(manifests) { this.equip(); manifests.servicePort().targetPort = this.#port; }
  }
  class MyScenario { get id() { return 'classy'; } }
  const asClass = (made, { id, symptoms, breakManifests, ...rest }) => Object.assign(made, rest);
  const scenario = {`;
  const folder = editedScaffold('mine', {
    'scenario.ts': [
      ...['export default {', classes],
      ...['faults: [wrongPort]', 'faults: [(app, params) => asClass(new Mine(), wrongPort(app, params))]'],
      ...['satisfies Scenario;', '; export default asClass(new MyScenario(), scenario);'],
    ],
    'app.yaml': ['kind: ConfigMap\nmetadata:\n', '$&  namespace:\n'],
  });
  const { stdout, stderr } = await cli(['list', '--json', '--scenarios', folder]);
  expect([stderr, JSON.parse(stdout).at(-1).id]).toEqual(['', 'classy']);
});

test("a user's scenario can join a track, and a pool of its own", async () => {
  const joins = "faults: [wrongPort], track: { id: 'first-week', position: 0 }, mystery: { pool: 'acme', layer: 1 }";
  const folder = editedScaffold('mine', { 'scenario.ts': ['faults: [wrongPort]', joins] });
  expect(JSON.parse((await cli(['progress', '--json', '--scenarios', folder])).stdout).next).toMatchObject({
    id: 'mine',
    track: 'First week',
  });
  expect((await cli(['start', 'mystery', '--pool', 'acne', '--scenarios', folder])).stderr).toMatch(
    /Give one of these: .*acme/,
  );
});

test("a copy of the built-in scenarios loads as a user's own", async () => {
  const files = readdirSync(join(root, 'scenarios'), { recursive: true }).filter((name) => /\.(ts|yaml)$/.test(name));
  const renamed = (name) => {
    const text = readFileSync(join(root, 'scenarios', name), 'utf8');
    return name.endsWith('scenario.ts')
      ? text.replace("id: '", "id: 'my-").replace(/pool: 'v\d+'/, "pool: 'mine'")
      : text;
  };
  const folder = scratch(Object.fromEntries(files.map((name) => [name, renamed(name)])));
  const { stdout, stderr } = await cli(['list', '--json', '--scenarios', folder]);
  expect(stderr).toBe('');
  const own = JSON.parse(stdout).filter((row) => !scenarios.some(({ id }) => id === row.id));
  expect(own.map(({ id }) => id).sort()).toEqual(scenarios.map(({ id }) => `my-${id}`).sort());
});

test("a user's scenario keeps its id when a later release has a built-in one with that id", async () => {
  const { stdout, stderr } = await cli(['list', '--json', '--scenarios', editedScaffold('oom-killed')]);
  const titles = JSON.parse(stdout).flatMap(({ id, title }) => (id === 'oom-killed' ? title : []));
  expect([stderr, titles.length]).toEqual(['', 1]);
  expect(titles).not.toContain(scenarios.find(({ id }) => id === 'oom-killed').title);
});
