import { afterEach, expect, test, vi } from 'vitest';
import { verify } from '../../src/drill/verify.ts';
import { fail, pass } from '../../src/kit/index.ts';

afterEach(() => vi.restoreAllMocks());

/** A real controller cannot be made late by a chosen time. Here a pod appears just after `verify` begins. */
function stageWithLatePod(readyAt, works) {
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
    site: { api: async () => {} },
    probe: { ensure: async () => {}, awaitRouting: async () => {} },
    scene: { kube: { list: async () => [] } },
    plan: {
      faults: [{ present: async () => false, pending }],
      checks: [{ id: 'path', title: 'It answers', kind: 'traffic', observe }],
    },
  };
}

test.each([
  [true, 'solved'],
  [false, 'broken'],
])('a pod that starts and is ready between two looks is judged as it then is (works: %s)', async (works, verdict) => {
  expect((await verify(stageWithLatePod(5000, works))).status).toBe(verdict);
});
