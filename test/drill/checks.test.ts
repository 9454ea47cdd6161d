import { describe, expect, test } from 'vitest';
import { pass } from '../../src/api/observation.ts';
import { ownCheckIds } from '../../src/drill/plan/checks.ts';
import { previewPlan } from '../../src/drill/plan/plan.ts';
import { isOutageWhole, readOutage } from '../../src/drill/store/outage.ts';
import { excusedBy } from '../../src/drill/store/upgrade.ts';
import { comparison } from '../../verifiers/guards/desired.ts';
import { differenceOf, objectTo } from '../../verifiers/guards/difference.ts';
import { freshCli, scratch } from '../support/cli.ts';
import { observe } from '../support/context.ts';
import { scenario, scenarios } from '../support/drills.ts';

const labelTypo = scenario('label-typo');
const withChecks = (...lists) => ({
  ...labelTypo,
  faults: lists.map((checks, index) => (app, params) => ({
    ...labelTypo.faults[0](app, params),
    id: `fault-${index}`,
    checks,
    symptoms: { [checks[0].id]: 'fails' },
    shortcuts: [{ caughtBy: checks[0].id }],
  })),
});
const check = (id) => ({ id, title: id, kind: 'traffic', observe: async () => pass('') });

test('every check runs, under an id of its own, and a fault still names its own', () => {
  const given = [check('mine'), check('mine'), check('endpoints'), check('mine')];
  const { checks, faults } = previewPlan(withChecks(given.slice(0, 3), given.slice(3)), 0);
  const idOf = ({ observe }) => checks.find((each) => each.observe === observe).id;
  expect(given.map(idOf)).toEqual(['mine', 'mine-2', 'endpoints-2', 'mine-3']);
  expect(faults.map(({ symptoms, shortcuts }) => [symptoms, shortcuts[0].caughtBy])).toEqual([
    [{ mine: 'fails' }, 'mine'],
    [{ 'mine-3': 'fails' }, 'mine-3'],
  ]);
});

test('a general guard has an id that is kept for faultdrill, or gives way to a check that has its id', () => {
  const later = ['reach', 'database', 'accounted'];
  for (const { generalIds } of scenarios.map((each) => previewPlan(each, 0)))
    expect([...ownCheckIds, ...later]).toEqual(expect.arrayContaining(generalIds));
  const base = scenarios.find(({ id }) => id === 'rotated-password');
  const mine = later.map((id) => ({ id, title: 'Mine', kind: 'guard', observe() {} }));
  const { checks } = previewPlan({ ...base, faults: [(...args) => ({ ...base.faults[0](...args), checks: mine })] }, 0);
  const ids = checks.map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining([...later, ...later.map((id) => `${id}-guard`)]));
  expect(new Set(ids).size).toBe(ids.length);
});

test.each(['safe', 'cause', 'settled'])("a user's guard with the id %s is refused when it is loaded", async (id) => {
  const text = `import { faults, guard, shop } from 'faultdrill';
    const fault = (app, params) => ({ ...faults.labelTypo(app, params), checks: [guard('${id}', 'Mine', async () => false)] });
    export default { id: 'mine', title: 'Mine', level: 'beginner', minutes: 5, topics: ['services'], namespace: 'shop',
      story: () => 'It is down.', app: shop, faults: [fault] };`;
  const { exitCode, stderr } = await freshCli()(['list', '--scenarios', scratch({ 'mine/scenario.ts': text })]);
  expect([exitCode, stderr.replace(/\s+/g, ' ')]).toEqual([
    2,
    expect.stringMatching(`scenario.ts: check ${id}: .* another id`),
  ]);
});

describe('a difference that a hook made', () => {
  const service = { kind: 'Service', name: 'web' };
  const found = (sentence, after) => objectTo(service, ['spec', 'type'], sentence, { before: 'ClusterIP', after });
  const stored = JSON.parse(JSON.stringify([differenceOf(found('It is open.', 'NodePort'))]));
  const judged = (objection) => observe(comparison('a', 'A', { excused: () => stored }, async () => [objection]));

  test('is excused, however it is worded later', async () => {
    expect(await judged(found('The Service is now open to all.', 'NodePort'))).toMatch(/^pass/);
  });

  test('does not excuse another one that has the same words', async () => {
    expect(await judged(found('It is open.', 'LoadBalancer'))).toBe('fail: It is open.');
  });

  test('is still excused in an outage with sentences, as 2e302c0 recorded it', async () => {
    const record = {
      objects: [],
      excused: ['Node worker2 has the new taint dedicated:NoSchedule.'],
      secrets: ['pear'],
    };
    const directory = { path: scratch({ 'outage.json': JSON.stringify({ format: 1, record }) }) };
    const outage = readOutage(directory);
    expect([isOutageWhole(directory), outage]).toEqual([true, record]);
    const objections = [found(outage.excused[0], 'NodePort'), found('It is open.', 'LoadBalancer')];
    const guard = comparison('a', 'A', { excused: (all) => excusedBy(outage, all) }, async () => objections);
    expect(await observe(guard)).toBe('fail: It is open.');
  });
});
