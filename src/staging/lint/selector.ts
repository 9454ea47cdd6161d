import type { Field } from './field.ts';
import type { Pods } from './pods.ts';

export interface Requirement {
  key: string;
  operator: string;
  values: string[];
}

export const equalities = (labels: Map<string, string>): Requirement[] =>
  [...labels].map(([key, value]) => ({ key, operator: 'In', values: [value] }));

/** A selector with matchLabels and matchExpressions. */
export function requirementsOf(selector: Field): Requirement[] {
  const expressions = selector.at('matchExpressions').items.map((each) => ({
    key: each.at('key').text ?? '',
    operator: each.at('operator').text ?? '',
    values: each.at('values').items.map(({ text = '' }) => text),
  }));
  return [...equalities(selector.at('matchLabels').labels), ...expressions];
}

export const describeSelector = (requirements: Requirement[]): string =>
  requirements.map(({ key, values }) => `${key}=${values.join('|')}`).join(',');

type Test = (pods: Pods, value: string) => boolean;
const ofSet: Test = ({ item }) => item.kind === 'StatefulSet';
const ofJob: Test = ({ isJob, item }, value) => isJob && value.startsWith(item.name);
const notBare: Test = ({ item }) => item.kind !== 'Pod';

/** Labels that a controller puts on its pods, and whether these pods could get that value. */
export const addedLabels = new Map<string, Test>([
  [
    'statefulset.kubernetes.io/pod-name',
    (pods, value) => ofSet(pods, value) && value.replace(/-\d+$/, '') === pods.item.name,
  ],
  ['apps.kubernetes.io/pod-index', ofSet],
  ['controller-revision-hash', notBare],
  ['pod-template-hash', notBare],
  ['rollouts-pod-template-hash', notBare],
  ['job-name', ofJob],
  ['batch.kubernetes.io/job-name', ofJob],
  ['deploymentconfig', ({ item }, value) => item.kind === 'DeploymentConfig' && item.name === value],
]);

export function meets(pods: Pods, { key, operator, values }: Requirement): boolean {
  const value = pods.labels.get(key);
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  if (operator === 'NotIn') return value === undefined || !values.includes(value);
  return value === undefined ? values.some((each) => addedLabels.get(key)?.(pods, each)) : values.includes(value);
}
