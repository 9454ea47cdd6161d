import type { Field } from './field.ts';
import type { Workload } from './workload.ts';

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
  requirements
    .map(({ key, operator, values }) =>
      operator === 'In' ? `${key}=${values.join('|')}` : `${key} ${operator} ${values.join('|')}`.trim(),
    )
    .join(',');

type Test = (workload: Workload, value: string) => boolean;
const isOfStatefulSet: Test = ({ manifest }) => manifest.kind === 'StatefulSet';
const isOfJob: Test = ({ isJob, manifest }, value) => isJob && value.startsWith(manifest.name);
const hasController: Test = ({ manifest }) => manifest.kind !== 'Pod';

/** Labels that a controller adds to its pods. Each test says whether a workload's pods could get a given value. */
export const controllerLabels = new Map<string, Test>([
  [
    'statefulset.kubernetes.io/pod-name',
    (workload, value) => isOfStatefulSet(workload, value) && value.replace(/-\d+$/, '') === workload.manifest.name,
  ],
  ['apps.kubernetes.io/pod-index', isOfStatefulSet],
  ['controller-revision-hash', hasController],
  ['pod-template-hash', hasController],
  ['rollouts-pod-template-hash', hasController],
  ['job-name', isOfJob],
  ['batch.kubernetes.io/job-name', isOfJob],
  ['deploymentconfig', ({ manifest }, value) => manifest.kind === 'DeploymentConfig' && manifest.name === value],
]);

/** Whether an object's own labels meet the requirement. */
export function meets(labels: Map<string, string>, { key, operator, values }: Requirement): boolean {
  const value = labels.get(key);
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  if (operator === 'NotIn') return value === undefined || !values.includes(value);
  return value !== undefined && values.includes(value);
}

/** Whether the workload's pods meet the requirement, with the labels that their controller adds. */
export function satisfies(workload: Workload, requirement: Requirement): boolean {
  if (meets(workload.labels, requirement)) return true;
  const { key, operator, values } = requirement;
  const test = workload.labels.has(key) ? undefined : controllerLabels.get(key);
  if (!test) return false;
  return operator === 'Exists' ? hasController(workload, '') : values.some((each) => test(workload, each));
}
