import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findDuelApp } from '../../src/catalogue/duel/apps.ts';
import { loadFolders } from '../../src/catalogue/user/load.ts';
import { commandsOf, patchBetween, reversed } from '../../src/drill/changes/commands.ts';
import { paramsOf, placeholderLocation, planOf, previewPlan } from '../../src/drill/plan/plan.ts';
import { Duel } from '../../src/gameday/duel/duel.ts';
import { breakPoints } from '../../src/gameday/duel/points.ts';
import { saveAsScenario, scenarioSource, sourceOf } from '../../src/gameday/duel/save.ts';
import { shareableChanges } from '../../src/gameday/duel/shareable.ts';
import { dataOfSecret } from '../../src/kube/objects.ts';
import { scratch } from '../support/cli.ts';
import { decoded, secret } from '../support/secrets.ts';

function duelOf(count, stage) {
  const teams = Array.from({ length: count }, (_team, index) => ({ name: `${index}`, plays: [] }));
  const record = { stage, minutes: 20, addedMinutes: 0, drawnSeed: 0 };
  return { teams, duel: new Duel({ app: findDuelApp('shop', []), round: 0, record, teams, folder: scratch() }) };
}

test('every team fixes the cluster of exactly one other team, and its own again to prove', () => {
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 20 }), (count) => {
      const { teams, duel } = duelOf(count, 'fix');
      expect(new Set(teams.map((team) => duel.ownerOfCluster(team))).size).toBe(count);
      for (const team of teams) {
        expect(duel.ownerOfCluster(team)).not.toBe(team);
        expect(duel.ownerOfCluster(duel.watchedBy(team))).toBe(team);
        expect(duelOf(count, 'prove').duel.ownerOfCluster(team)).toBe(team);
      }
    }),
  );
});

test('only the team whose own break was tried and not solved must prove it', async () => {
  const { teams, duel } = duelOf(4, 'fix');
  const fixes = [{ log: 'a' }, { log: 'b', solvedAt: 60 }, {}, { log: 'd' }];
  for (const [index, team] of teams.entries()) {
    await duel.saveBreak(team, { whyDrawn: index === 3 ? 'No break was handed in.' : undefined });
    Object.assign(duel.attemptOf(duel.fixersOf(team)), fixes[index]);
  }
  expect([duel.nextStage, ...teams.map((team) => duel.mustProve(team))]).toEqual(['prove', true, false, false, false]);
});

test('a break earns more the later it is solved, and the most if it is solved just in time', () => {
  const pointsFor = (result) => breakPoints({ isDrawn: false, isProved: false, ...result }).points;
  expect(
    [{ solvedAfter: 0 }, { solvedAfter: 1 }, { isProved: true }, {}, { isDrawn: true, solvedAfter: 1 }].map(pointsFor),
  ).toEqual([20, 100, 70, 0, 0]);
  const share = fc.double({ min: 0, max: 2, noNaN: true });
  fc.assert(
    fc.property(share, share, (a, b) => {
      const [early, late] = [Math.min(a, b), Math.max(a, b)].map((solvedAfter) => pointsFor({ solvedAfter }));
      expect([20, early, late, 100].toSorted((x, y) => x - y)).toEqual([20, early, late, 100]);
    }),
  );
});

test.each(['shop', 'payments', 'guestbook', 'bookshop'])('each fault on the menu of %s has three hints', (name) => {
  const { scenario, menu } = findDuelApp(name, []);
  const faults = menu(paramsOf(scenario, 0, placeholderLocation));
  expect(new Set(faults.map(({ id }) => id)).size).toBe(faults.length);
  expect(faults.length).toBeGreaterThan(10);
  for (const { id, make } of faults)
    expect(planOf({ ...scenario, faults: [make] }, 0, placeholderLocation).faults[0].hints, id).toHaveLength(3);
});

test('the patch between two objects turns the first into the second', () => {
  const key = fc.constantFrom('a', 'b/c', '~1', '0', '');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, 'a', null),
      fc.array(tie('value'), { maxLength: 2 }),
      tie('map'),
    ),
    map: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  }));
  fc.assert(
    fc.property(value, value, (before, after) => {
      const root = structuredClone({ spec: before });
      for (const { op, path, value } of patchBetween({ spec: before }, { spec: after })) {
        const keys = path
          .split('/')
          .slice(1)
          .map((each) => each.replaceAll('~1', '/').replaceAll('~0', '~'));
        const parent = keys.slice(0, -1).reduce((inside, each) => inside[each], root);
        expect(Object.hasOwn(parent, keys.at(-1))).toBe(op !== 'add');
        if (op === 'remove') delete parent[keys.at(-1)];
        else parent[keys.at(-1)] = value;
      }
      expect(root).toEqual({ spec: after });
    }),
  );
});

describe('a saved break', () => {
  const names = { namespace: 'team-1', images: { app: 'old/app:1' }, nodes: ['old-node'] };
  const hostile = fc
    .array(fc.constantFrom('`', '$', '{', '}', '\\', '\n', '\r', '"', '*/', '\u2028', 'a'))
    .map((parts) => parts.join(''));
  const evaluate = (source, params) => new Function('params', `return ${source}`)(params);

  test("keeps the breakers' commands as text", () => {
    fc.assert(fc.property(hostile, (command) => void expect(evaluate(sourceOf(command, names))).toBe(command)));
  });

  test('uses the namespace, images and nodes of the cluster that it is played on', () => {
    const params = { kubectl: 'kubectl -n shop', namespace: 'shop', images: { app: 'new' }, nodes: ['node'] };
    expect(evaluate(sourceOf('kubectl -n team-1 apply\nnamespace: team-1\nold/app:1 old-node', names), params)).toBe(
      'kubectl -n shop apply\nnamespace: shop\nnew node',
    );
  });

  test("has no secret, and gets the app's own back when it is loaded", async () => {
    const duel = { app: findDuelApp('bookshop', []), seed: 3 };
    const app = previewPlan(duel.app.scenario, duel.seed).desired.healthy;
    const before = app.find((object) => object.kind === 'Secret' && dataOfSecret(object).password);
    const { password } = dataOfSecret(before);
    const [login, typed] = [`${password}\n`, 'Canary7pw9Xy'];
    const changes = [
      {
        object: before,
        before: secret({ password }, before.metadata.name),
        after: secret({ password: login }, before.metadata.name),
      },
      { object: secret({}), after: secret({ token: typed, 'users.txt': 'me\nhornbeam\n' }) },
    ];
    const shared = shareableChanges(changes, app);
    const commands = (all) => ({ breaks: commandsOf(all), mends: commandsOf(reversed(all)) });
    const texts = { page: 'Down', hints: ['one', 'two', 'three'], cause: 'A newline' };
    const own = {
      ...names,
      ...texts,
      failingCheck: 'node-port',
      culprits: [{ kind: 'Secret', name: 'login' }],
      ...commands(changes),
    };
    const shareable = { ...texts, ...commands(shared.changes), texts: shared.texts };
    // An event of an earlier release has no record of what may be shared.
    for (const captured of [{ ...own, shareable }, own]) {
      const parent = scratch();
      const breakers = { record: { name: 'Red' }, logNamed: () => undefined };
      const { folder } = await saveAsScenario(
        { ...duel, breakOf: () => captured, attemptOf: () => ({}) },
        breakers,
        parent,
      );
      const source = decoded(readFileSync(join(folder, 'scenario.ts'), 'utf8'));
      for (const value of [password, typed, 'hornbeam']) expect(source).not.toContain(value);
      expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toContain('private.json');
      const { loaded, refused } = await loadFolders([parent], []);
      expect(refused).toEqual([]);
      const [fault] = planOf(loaded[0].scenario, 9, placeholderLocation).faults;
      expect(fault.fixes[0].run).toContain(btoa(password));
      const typedCommands = [];
      await fault.inject({ sh: (command) => typedCommands.push(command) });
      for (const value of [btoa(login), btoa('me\nhornbeam\n')]) expect(typedCommands.join()).toContain(value);
    }
  });

  test('loads as a scenario, with whatever its team wrote', async () => {
    const text = `\`\${process.exit(1)}\` "*/\n<b>`;
    const captured = {
      ...{ ...names, page: text, hints: [text, 'two', 'three'], cause: text, failingCheck: 'cluster-ip' },
      ...{ culprits: [{ kind: 'Service', name: 'catalog' }], breaks: ['echo break'], mends: ['echo mend'] },
    };
    const source = scenarioSource('ours', duelOf(2).duel, captured, [`Commands on the node: ${text}`]);
    const { loaded, refused } = await loadFolders([scratch({ 'ours/scenario.ts': source })], []);
    expect(refused).toEqual([]);
    const [{ scenario }] = loaded;
    const [{ hints, fixes }] = planOf(scenario, 9, placeholderLocation).faults;
    expect([scenario.story(), hints[0].text, fixes[0].run]).toEqual([text, text, 'echo mend']);
  });
});
