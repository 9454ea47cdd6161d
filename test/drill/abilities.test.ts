import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { abilitiesFor, canDoWithout } from '../../src/drill/plan/abilities.ts';
import { previewPlan } from '../../src/drill/plan/plan.ts';
import { root } from '../support/cli.ts';
import { planFor, scenario, scenarios } from '../support/drills.ts';

test('only a drill that is about a policy needs it enforced, and one with a harmless policy needs traffic to pass', () => {
  const needing = (id) =>
    scenarios.filter((each) => abilitiesFor(previewPlan(each, 0)).includes(id)).map((each) => each.id);
  const aboutPolicies = ['default-deny', 'policy-and-or', 'policy-blocks-dns', 'policy-service-port'];
  expect([...new Set([...needing('ingress-policy'), ...needing('egress-policy')])].sort()).toEqual(aboutPolicies);
  expect(needing('egress-policy')).toContain('policy-blocks-dns');
  expect(needing('allowed-traffic')).toEqual(expect.arrayContaining([...aboutPolicies, 'stale-target-port']));
  expect(needing('node-traffic')).toEqual(scenarios.filter(({ nodes = 1 }) => nodes > 1).map(({ id }) => id));
  expect(needing('guards')).toHaveLength(scenarios.length);
});

test('a drill needs the commands that its hints and fixes use', () => {
  expect(abilitiesFor(previewPlan(scenario('init-waits-forever'), 0))).toContain('logs');
  expect(abilitiesFor(previewPlan(scenario('data-outside-volume'), 0))).toContain('exec');
  expect(canDoWithout(['exec'], scenario('data-outside-volume'))).toBe(false);
  expect(canDoWithout(['exec', 'port-forward', 'egress-policy'], scenario('label-typo'))).toBe(true);
});

test("no command for the player's own machine uses `sed -i` without a suffix, which macOS refuses", () => {
  const inContainer = /faultdrill node[^\n']*('([^']|'\\'')*')?|kubectl [^\n]* -- .*/g;
  const commands = scenarios.flatMap(({ id }) =>
    planFor(id).faults.flatMap(({ hints, fixes, shortcuts }) =>
      [...hints, ...fixes, ...shortcuts].map(({ run = '' }) => run),
    ),
  );
  const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];
  const texts = [...commands, ...pages.map((path) => readFileSync(join(root, path), 'utf8'))];
  expect(commands.join()).toContain('sed -i ');
  expect(texts.flatMap((text) => text.replace(inContainer, '').match(/sed( -\w+)* -\w*i .*/g) ?? [])).toEqual([]);
});
