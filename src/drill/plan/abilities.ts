// The abilities that a drill needs of a kind cluster.
import type { Scenario } from '../../api/scenario.ts';
import type { AbilityId } from '../../environment/abilities/ability.ts';
import { isKind } from '../../kube/kinds.ts';
import type { NetworkPolicy } from '../../kube/network-policy.ts';
import { entryIn } from './namespace.ts';
import { type Plan, previewPlan } from './plan.ts';

export function abilitiesFor({ scenario, objects, prepared, faults, checks }: Plan): AbilityId[] {
  const commands = faults.flatMap(({ hints, fixes }) => [...hints, ...fixes].map(({ run = '' }) => run)).join('\n');
  const uses = (verbs: string) => new RegExp(`\\bkubectl\\b.* (${verbs}) `).test(commands);
  const policies = [...objects, ...prepared].filter((each) => isKind(each, 'NetworkPolicy')) as NetworkPolicy[];
  // Most drills have policies that are only props. Those must let traffic through, and need stop none.
  const isAboutPolicies =
    faults.some(({ culprits }) => culprits.some(({ kind }) => kind === 'NetworkPolicy')) ||
    checks.some(({ id }) => id === 'denied');
  const typesOf = ({ spec }: NetworkPolicy) => spec.policyTypes ?? ['Ingress', ...(spec.egress ? ['Egress'] : [])];
  const enforces = (type: string) => isAboutPolicies && policies.some((policy) => typesOf(policy).includes(type));
  const needs: [AbilityId, unknown][] = [
    ['logs', uses('logs')],
    ['exec', uses('exec|debug|cp|attach')],
    ['port-forward', uses('port-forward')],
    ['node-port', entryIn(objects)],
    ['ingress-policy', enforces('Ingress')],
    ['egress-policy', enforces('Egress')],
    ['allowed-traffic', policies.length > 0],
    ['node-traffic', (scenario.nodes ?? 1) > 1],
    ['guards', true],
  ];
  return needs.flatMap(([id, isNeeded]) => (isNeeded ? id : []));
}

/** Whether the drill needs none of the abilities that are `missing`. */
export const canDoWithout = (missing: AbilityId[], scenario: Scenario, seed = 0): boolean =>
  missing.length === 0 || !abilitiesFor(previewPlan(scenario, seed)).some((id) => missing.includes(id));
