import { closest } from 'fastest-levenshtein';
import { scenarios } from '../../scenarios/index.ts';
import { exit, Problem } from '../kit/problem.ts';
import type { Scenario } from '../kit/scenario.ts';

export function findScenario(id: string): Scenario {
  const wanted = id.trim().toLowerCase();
  const found = scenarios.find((scenario) => scenario.id === wanted);
  if (found) return found;
  const ids = scenarios.map((scenario) => scenario.id);
  const nearest = ids.find((known) => wanted.length > 2 && known.includes(wanted)) ?? closest(wanted, ids);
  throw new Problem(
    `There is no scenario "${id}". Did you mean "${nearest}"?`,
    '`faultdrill list` shows them all.',
    exit.usage,
  );
}
