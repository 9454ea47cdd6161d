import { afterEach, expect, test, vi } from 'vitest';
import { fail, pass } from '../../src/api/app.ts';
import { verify } from '../../src/drill/verify/verify.ts';

afterEach(() => vi.restoreAllMocks());

/** A real controller cannot be made late by a chosen time. Here a pod appears just after `verify` begins. */
function drillWithLatePod(readyAt, works) {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const observe = async () => {
    const seen = works && now >= readyAt ? pass('It answered.') : fail('It timed out.');
    now += 3000;
    return seen;
  };
  const pending = async () => {
    if (now === 0 || now >= readyAt) return undefined;
    now += 1000;
    return { what: 'a pod is not ready yet' };
  };
  return {
    environment: { api: async () => {} },
    probe: { ensure: async () => {}, awaitRouting: async () => true },
    context: { namespace: 'shop', kube: { list: async () => [] } },
    plan: {
      app: {},
      faults: [{ present: async () => false, pending }],
      reference: { faults: [] },
      checks: [{ id: 'path', title: 'It answers', kind: 'traffic', observe }],
    },
  };
}

test.each([
  [true, 'solved'],
  [false, 'broken'],
])('a pod that becomes ready between two checks is judged in its ready state (works: %s)', async (works, verdict) => {
  expect((await verify(drillWithLatePod(5000, works))).status).toBe(verdict);
});

test.each([
  ['verify waits for a late controller', [20_000], 'solved', 1],
  ['verify waits only once for a controller that never answers', [Infinity], 'broken', 1],
  ['verify does not wait for a controller while another path fails', [20_000, 20_000], 'broken', 0],
])('%s', async (_what, passesAt, verdict, waits) => {
  let now = 0;
  const checks = passesAt.map((at, index) => ({
    id: `path-${index}`,
    title: 'It answers',
    kind: 'traffic',
    waitsFor: index === 0 ? 'the gateway' : undefined,
    async observe() {
      now += 4000;
      return now >= at ? pass('It answered.') : fail('HTTP 502.');
    },
  }));
  const drill = { ...drillWithLatePod(0, true), plan: { app: {}, faults: [], reference: { faults: [] }, checks } };
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const onWait = vi.fn();
  expect([(await verify(drill, onWait)).status, onWait.mock.calls.length]).toEqual([verdict, waits]);
});
