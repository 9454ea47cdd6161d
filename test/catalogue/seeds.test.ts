// The expected values were computed by the releases. One seed must give the same drill in every later release.
import { describe, expect, test } from 'vitest';
import { drawFrom } from '../../src/api/random.ts';
import { Catalogue, reselect } from '../../src/catalogue/catalogue.ts';
import { poolOrder, releasedPools } from '../../src/catalogue/pools.ts';
import { paramsOf, placeholderLocation, previewPlan } from '../../src/drill/plan/plan.ts';
import { scenario, scenarios } from '../support/drills.ts';
import { releasedJson } from '../support/released.ts';

const golden = releasedJson('draws.json');
const later = releasedJson('draws.json', '2e302c0');
const faultsOf = ({ scenario, choice }) => previewPlan(scenario, choice.seed).faults.map(({ id }) => id);

function mysteriesIn(catalogue) {
  return golden.mysteries.map(({ seed, shared, count }) => ({
    ...{ seed, shared, count },
    faults: faultsOf(catalogue.select({ scenario: 'mystery', seed, shared, faults: count })),
  }));
}

test('a mystery has the faults that it always had', () => {
  expect(mysteriesIn(new Catalogue(scenarios))).toEqual(golden.mysteries);
});

test('a mystery of each pool has the faults that release 2e302c0 drew', () => {
  const catalogue = new Catalogue(scenarios);
  for (const { faults, count, ...draw } of later.mysteries)
    expect(faultsOf(catalogue.select({ scenario: 'mystery', faults: count, ...draw })), draw.seed).toEqual(faults);
});

test('a scenario makes the choices that it always made', () => {
  for (const { scenario: id, seed, draws } of [...golden.scenarios, ...later.scenarios]) {
    const made = {};
    const random = drawFrom(seed);
    const recorded =
      (method) =>
      (key, ...rest) =>
        (made[key] = random[method](key, ...rest));
    const params = {
      ...paramsOf(scenario(id), seed, placeholderLocation),
      draw: { pick: recorded('pick'), number: recorded('number'), shuffle: recorded('shuffle') },
    };
    scenario(id).story(params);
    for (const make of scenario(id).faults) make(scenario(id).app(params), params);
    expect(made, `${id}, seed ${seed}`).toMatchObject(draws);
  }
});

describe('with a new fault in the catalogue', () => {
  const newPool = `v${Object.keys(releasedPools).length + 1}`;
  const [make] = scenario('rbac-wrong-namespace').faults;
  const added = {
    ...scenario('rbac-wrong-namespace'),
    id: 'added',
    faults: [(app, params) => ({ ...make(app, params), id: 'added' })],
    mystery: { pool: newPool, layer: 0 },
  };
  const catalogue = new Catalogue([...scenarios, added]);
  const inNewPool = (seed) => catalogue.select({ scenario: 'mystery', seed, faults: 3, pool: newPool });

  test('no mystery of the default pool changes', () => expect(mysteriesIn(catalogue)).toEqual(golden.mysteries));

  test('its pool has it, and all earlier faults', () => {
    expect(poolOrder(newPool, catalogue.all)).toEqual(expect.arrayContaining(['added', ...releasedPools.v1]));
    const withIt = Array.from({ length: 40 }, (_each, seed) => inNewPool(seed)).find(({ choice }) =>
      choice.drawn.includes('added'),
    );
    expect(withIt.choice).toMatchObject({ pool: newPool, drawn: faultsOf(withIt) });
    expect(faultsOf(withIt)[0]).toBe('added');
  });

  test('an unknown pool is refused with the known ones', () => {
    expect(() => catalogue.select({ scenario: 'mystery', seed: 1, pool: 'v99' })).toThrow(
      expect.objectContaining({ next: expect.stringContaining(newPool), status: 2 }),
    );
  });
});

describe('a logged mystery', () => {
  const logged = { scenario: 'mystery', seed: 42_569, faults: 3 };

  test('is replayed from its drawn faults, whatever its pool would draw now', async () => {
    const drawn = ['dead-webhook', 'label-typo', 'srv-as-port'];
    expect(faultsOf(await reselect({ ...logged, pool: 'gone', drawn }))).toEqual(drawn);
  });

  test('of release 0fd2653, which logged no faults, is drawn from the first pool', async () => {
    const { faults } = golden.mysteries.find(({ seed, count, shared }) => seed === 42_569 && count === 3 && !shared);
    expect(faultsOf(await reselect(logged))).toEqual(faults);
  });
});
