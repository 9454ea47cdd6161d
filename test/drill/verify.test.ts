// A real controller or a busy machine cannot be made late by a chosen time, so these drills run on a fake clock.

import { cpus } from 'node:os';
import { afterEach, expect, test, vi } from 'vitest';
import { fail, pass } from '../../src/api/observation.ts';
import { verify } from '../../src/drill/verify/verify.ts';
import { scratch } from '../support/cli.ts';

vi.mock('node:os', async (original) => ({ ...(await original()), cpus: vi.fn(() => []) }));
afterEach(() => {
  vi.restoreAllMocks();
  cpus.mockReset();
});

const never = Infinity;

/** Each path works from the second `worksAt`. Each look at the cluster takes `seconds`. */
async function verified({ paths, busyUntil = 0, pendingUntil = 0, fault = {}, seconds }) {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now * 1000);
  cpus.mockImplementation(() => [{ times: { user: Math.min(now, busyUntil), idle: Math.max(0, now - busyUntil) } }]);
  const checks = paths.map(({ worksAt, code = 'refused', waitsFor }, index) => ({
    ...{ id: `path-${index}`, title: 'It answers', kind: 'traffic', waitsFor },
    async observe() {
      const seen = now >= worksAt ? pass('It answered.') : fail('It did not work.', code);
      now += seconds;
      return seen;
    },
  }));
  // The pod appears only after `verify` has begun.
  const pending = async () => {
    if (now === 0 || now >= pendingUntil) return undefined;
    now += seconds;
    return { what: 'a pod is not ready yet' };
  };
  const faults = [{ present: async () => false, pending, ...fault }];
  const { status, checks: results } = await verify({
    environment: { directory: { path: scratch() } },
    shell: {},
    probe: { ensure: async () => {} },
    context: { namespace: 'shop', kube: { list: async () => [] }, api: async () => {}, awaitRouting: async () => true },
    plan: { app: { manifests: [] }, faults, desired: { faults }, checks, objects: [], ledger: async () => undefined },
  });
  return { status, ids: results.map(({ id }) => id), took: now };
}

const gateway = (worksAt) => ({ worksAt, waitsFor: 'the gateway' });
const slow = (worksAt, code = 'timed out') => ({ worksAt, code });

test.each([
  ['a pod becomes ready between two checks', { paths: [{ worksAt: 12 }], pendingUntil: 12 }, 'solved'],
  ['that pod does not work', { paths: [{ worksAt: never }], pendingUntil: 12 }, 'broken'],
  ['a pod never becomes ready', { paths: [{ worksAt: never }], pendingUntil: never }, 'unknown'],
  ['a controller is late', { paths: [gateway(20)] }, 'solved'],
  ['a controller never acts', { paths: [gateway(never)] }, 'broken'],
  ['a late controller cannot explain another path', { paths: [gateway(25), { worksAt: 25 }] }, 'broken'],
  ['timeouts end with the load', { paths: [slow(20)], busyUntil: 20 }, 'solved'],
  ['errors of the app end with the load', { paths: [slow(20, 'HTTP 500')], busyUntil: 20 }, 'solved'],
  ['timeouts go on after the load', { paths: [slow(never)], busyUntil: 20 }, 'broken'],
  ['the load never ends', { paths: [slow(never)], busyUntil: never }, 'unknown'],
  ['load cannot explain one of two failures', { paths: [slow(never), { worksAt: never }], busyUntil: never }, 'broken'],
  ['there are timeouts on an idle machine', { paths: [slow(20)] }, 'broken'],
  ['load cannot explain a refusal', { paths: [{ worksAt: 20 }], busyUntil: 20 }, 'broken'],
  ['the cause is still there', { paths: [gateway(20)], fault: { present: async () => true } }, 'broken'],
])('when %s, the verdict does not depend on the pace of the checks', async (_what, drill, verdict) => {
  for (const seconds of [2, 3, 4]) {
    const { status, took } = await verified({ ...drill, seconds });
    expect([status, took < 90], `${seconds} s for each look`).toEqual([verdict, true]);
  }
});

test("while a fault's gate is closed, the drill is broken, and nothing else is asked", async () => {
  const gate = { id: 'gate', title: 'It is up', kind: 'traffic', observe: async () => fail('It is down.') };
  const fault = { present: async () => true, waits: [{ gate }] };
  expect(await verified({ paths: [{ worksAt: 0 }], fault, seconds: 1 })).toEqual({
    status: 'broken',
    ids: ['gate'],
    took: 0,
  });
});
