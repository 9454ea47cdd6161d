import { expect, test } from 'vitest';
import { Catalogue } from '../../src/catalogue/catalogue.ts';
import { roundSelector } from '../../src/gameday/event/round.ts';
import { requestsPerTeam, roomOn } from '../../src/gameday/shared-capacity.ts';
import { scenarios } from '../support/drills.ts';

const select = roundSelector(new Catalogue(scenarios), { shared: true });
const node = (name, spec = {}) => ({ metadata: { name }, spec, status: { allocatable: { cpu: '2', pods: '110' } } });
const pod = (nodeName, resources, phase = 'Running') => ({
  spec: { nodeName, containers: [{ resources }] },
  status: { phase },
});

test('a team needs the pods of its round and a terminal, each with the default request', () => {
  const { pods, cpu } = requestsPerTeam([select({ scenario: 'label-typo', minutes: 5 }, 0)]);
  expect(pods).toBe(4);
  expect(cpu).toBeCloseTo(0.04);
});

test('room is what running pods leave on the nodes that accept a pod without tolerations', () => {
  const nodes = [
    node('open'),
    node('reluctant', { taints: [{ effect: 'PreferNoSchedule' }] }),
    node('tainted', { taints: [{ effect: 'NoSchedule' }] }),
    node('cordoned', { unschedulable: true }),
  ];
  const pods = [
    pod('open', { requests: { cpu: '500m' } }),
    pod('open', { limits: { cpu: '1' } }),
    pod('reluctant', undefined),
    pod('open', { requests: { cpu: '1' } }, 'Succeeded'),
    pod('tainted', { requests: { cpu: '1' } }),
    pod(undefined, { requests: { cpu: '1' } }, 'Pending'),
  ];
  expect(roomOn(nodes, pods)).toEqual({ pods: 217, cpu: 2.5 });
});
