import { cpus } from 'node:os';
import { afterEach, expect, test, vi } from 'vitest';
import { fail, pass } from '../../src/api/observation.ts';
import { verify } from '../../src/drill/verify/verify.ts';

vi.mock('node:os', async (original) => ({ ...(await original()), cpus: vi.fn(() => []) }));
afterEach(() => {
  vi.restoreAllMocks();
  cpus.mockReset();
});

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
      desired: { faults: [] },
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
  const drill = { ...drillWithLatePod(0, true), plan: { app: {}, faults: [], desired: { faults: [] }, checks } };
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const onWait = vi.fn();
  expect([(await verify(drill, onWait)).status, onWait.mock.calls.length]).toEqual([verdict, waits]);
});

test.each([
  ['timeouts end with the load', 20, 20, 'timed out', 'solved', 20],
  ['errors of the app end with the load', 20, 20, 'HTTP 500', 'solved', 20],
  ['the load ends during an attempt', 18, 24, 'timed out', 'solved', 24],
  ['timeouts go on after the load', 20, Infinity, 'timed out', 'broken', 28],
  ['the load never ends', Infinity, Infinity, 'timed out', 'broken', 48],
  ['the machine is idle', 0, 20, 'timed out', 'broken', 8],
  ['load cannot explain the failure', 20, 20, 'connection refused', 'broken', 8],
])(
  'verify waits for a busy machine only while that may help: %s',
  async (_what, busyUntil, passesAt, problem, ...expected) => {
    let now = 0;
    const observe = async () => {
      now += 4;
      return now >= passesAt ? pass('It answered.') : fail(`1 of 6 requests failed: ${problem}.`);
    };
    const checks = [{ id: 'path', title: 'It answers', kind: 'traffic', observe }];
    const drill = { ...drillWithLatePod(0, true), plan: { app: {}, faults: [], desired: { faults: [] }, checks } };
    vi.spyOn(performance, 'now').mockImplementation(() => now * 1000);
    cpus.mockImplementation(() => [{ times: { user: Math.min(now, busyUntil), idle: Math.max(0, now - busyUntil) } }]);
    expect([(await verify(drill)).status, now]).toEqual(expected);
  },
);
