import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { needsRoomToRoll, unfinished } from '../../src/kube/rollout.ts';

/** A controller that wants three pods. Each kind gets only the status fields that it has on a cluster. */
function controller(kind, { existing = 3, updated = 3, ready = 3, observedGeneration = 2 }, updateStrategy) {
  const status =
    kind === 'DaemonSet'
      ? {
          desiredNumberScheduled: 3,
          currentNumberScheduled: existing,
          updatedNumberScheduled: updated,
          numberReady: ready,
        }
      : {
          replicas: existing,
          readyReplicas: ready,
          ...(kind !== 'ReplicationController' && { updatedReplicas: updated }),
        };
  const spec = { updateStrategy, ...(kind !== 'DaemonSet' && { replicas: 3 }) };
  return { kind, metadata: { name: 'web', generation: 2 }, spec, status: { observedGeneration, ...status } };
}

describe.each(['Deployment', 'StatefulSet', 'DaemonSet'])('a %s', (kind) => {
  test.each([
    [{ observedGeneration: 1 }, 'has a change that its controller has not seen yet'],
    [{ updated: 1, ready: 2 }, 'has 1 of 3 pods up to date'],
    [{ existing: 4 }, 'still has old pods'],
    [{ ready: 2 }, 'has 2 of 3 pods ready'],
  ])('with %j %s', (counts, what) => {
    expect(unfinished(controller(kind, counts))).toBe(`${kind} web ${what}`);
  });

  test('is finished exactly when it has the wanted pods, all up to date and ready, and no others', () => {
    const near = fc.integer({ min: 2, max: 4 });
    fc.assert(
      fc.property(near, near, near, (existing, ...parts) => {
        const [updated, ready] = parts.map((count) => Math.min(count, existing));
        const isFinished = [existing, updated, ready].every((count) => count === 3);
        return (unfinished(controller(kind, { existing, updated, ready })) === undefined) === isFinished;
      }),
    );
  });
});

test.each([
  ['StatefulSet', { type: 'OnDelete' }, true],
  ['StatefulSet', { rollingUpdate: { partition: 2 } }, true],
  ['StatefulSet', { rollingUpdate: { partition: 0 } }, false],
  ['DaemonSet', { type: 'OnDelete' }, true],
  ['ReplicationController', undefined, true],
])('a %s with the strategy %j may keep old pods: %s', (kind, strategy, mayKeep) => {
  expect(unfinished(controller(kind, { updated: 1 }, strategy)) === undefined).toBe(mayKeep);
  expect(unfinished(controller(kind, { ready: 2 }, strategy))).toContain('2 of 3 pods ready');
});

test('a missing count of replicas means one, and a missing status means none', () => {
  const deployment = (spec) => ({ kind: 'Deployment', metadata: { name: 'web' }, spec });
  expect(unfinished(deployment({}))).toBe('Deployment web has 0 of 1 pods up to date');
  expect(unfinished(deployment({ replicas: 0 }))).toBeUndefined();
});

test.each([
  [{ type: 'Recreate' }, 2, false],
  [{ type: 'RollingUpdate' }, 3, true],
  [{ type: 'RollingUpdate' }, 4, false],
  [{ type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }, 10, true],
  [{ type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } }, 1, false],
  [{ type: 'RollingUpdate', rollingUpdate: { maxSurge: '0%', maxUnavailable: '10%' } }, 1, false],
])('with the strategy %j and %i replicas, a rollout needs room for another pod: %s', (strategy, replicas, expected) =>
  expect(needsRoomToRoll({ spec: { strategy, replicas } })).toBe(expected),
);
