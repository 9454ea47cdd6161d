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

interface ControllerLabel {
  /** Whether a workload's pods could get this value. */
  test: Test;
  /** The keys of the graph's index under which every such workload is. */
  keysFor(value: string): string[];
}

const withoutOrdinal = (value: string): string => value.replace(/-\d+$/, '');
const ofAnyController: ControllerLabel = { test: hasController, keysFor: () => [''] };
const ofJob: ControllerLabel = {
  test: isOfJob,
  keysFor: (value) => Array.from(value.slice(0, 63), (_letter, at) => `name ${value.slice(0, at + 1)}`),
};

/** Labels that a controller adds to its pods. */
export const controllerLabels = new Map<string, ControllerLabel>([
  [
    'statefulset.kubernetes.io/pod-name',
    {
      test: (workload, value) => isOfStatefulSet(workload, value) && withoutOrdinal(value) === workload.manifest.name,
      keysFor: (value) => [`name ${withoutOrdinal(value)}`],
    },
  ],
  ['apps.kubernetes.io/pod-index', { test: isOfStatefulSet, keysFor: () => ['kind StatefulSet'] }],
  ['controller-revision-hash', ofAnyController],
  ['pod-template-hash', ofAnyController],
  ['rollouts-pod-template-hash', ofAnyController],
  ['job-name', ofJob],
  ['batch.kubernetes.io/job-name', ofJob],
  [
    'deploymentconfig',
    {
      test: ({ manifest }, value) => manifest.kind === 'DeploymentConfig' && manifest.name === value,
      keysFor: (value) => [`name ${value}`],
    },
  ],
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
  const test = workload.labels.has(key) ? undefined : controllerLabels.get(key)?.test;
  if (!test) return false;
  return operator === 'Exists' ? hasController(workload, '') : values.some((each) => test(workload, each));
}

/** The selector's keys and values, and what these labels have for those keys. */
export const comparedBy = (selector: Requirement[], labels: Map<string, string>): unknown[] =>
  selector
    .filter((requirement) => !meets(labels, requirement))
    .map(({ key, values }) => [key, ...values, labels.get(key), ...(labels.has(key) ? [] : labels.keys())]);
