import { expect, test } from 'vitest';
import { RolloutWatch } from '../../src/drill/verify/rollouts.ts';
import { outageLimits, verdictLimits } from '../../src/drill/verify/stuck-pods.ts';

const labels = { app: 'catalog' };
const crashing = {
  metadata: { name: 'catalog-1', labels },
  status: { containerStatuses: [{ ready: false, restartCount: 3, lastState: { terminated: {} } }] },
};

/** On a real cluster this state lasts for a few milliseconds. */
function pendingWith(updatedReplicas) {
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'catalog', generation: 2 },
    spec: { replicas: 1, template: { metadata: { labels } } },
    status: { observedGeneration: 2, replicas: 1, updatedReplicas },
  };
  const list = async (kind) => ({ Pod: [crashing], Deployment: [deployment] })[kind] ?? [];
  return new RolloutWatch({ kube: { list }, kubectl: 'kubectl' }, outageLimits).pending();
}

test('verify waits for a rollout unless a pod of the new revision is crashing', async () => {
  expect((await pendingWith(0)).what).toBe('Deployment catalog has 0 of 1 pods up to date');
  expect(await pendingWith(1)).toBeUndefined();
});

test('a pod that no node takes counts as stuck after a while, unless another pod is about to make room', async () => {
  const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }];
  const rejected = { metadata: { name: 'postgres-0' }, status: { phase: 'Pending', conditions } };
  const leaving = { metadata: { name: 'old', deletionTimestamp: '2026-01-01T00:00:00Z' } };
  const pendingAmong = (pods) => {
    const list = async (kind) => (kind === 'Pod' ? pods : []);
    return new RolloutWatch({ kube: { list }, kubectl: 'kubectl' }, { ...verdictLimits, rejected: -1 }).pending();
  };
  expect(await pendingAmong([rejected])).toBeUndefined();
  expect((await pendingAmong([rejected, leaving])).what).toBe('pod postgres-0 is not ready yet');
});

test('a pod counts as stuck if its init container does not finish, or if its ConfigMap does not exist', async () => {
  const pendingFor = (pod, configMap?) => {
    const kube = { list: async (kind) => (kind === 'Pod' ? [pod] : []), get: async () => configMap };
    return new RolloutWatch({ kube, kubectl: 'kubectl' }, { ...verdictLimits, initializing: -1 }).pending();
  };
  const podWith = (state, volumes = []) => ({
    metadata: { name: 'api' },
    spec: { volumes },
    status: { phase: 'Pending', initContainerStatuses: [{ ready: false, restartCount: 0, state }] },
  });
  const mounting = podWith({ waiting: {} }, [{ configMap: { name: 'settings' } }]);
  expect(await pendingFor(podWith({ running: {} }))).toBeUndefined();
  expect(await pendingFor(mounting)).toBeUndefined();
  expect((await pendingFor(mounting, {})).what).toBe('pod api is not ready yet');
});

test("verify waits while a controller's status still counts a pod that was deleted", async () => {
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'catalog' },
    spec: { replicas: 1, template: { metadata: { labels } } },
    status: { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 },
  };
  const list = async (kind) => (kind === 'Deployment' ? [deployment] : []);
  const watch = new RolloutWatch({ kube: { list }, kubectl: 'kubectl' }, outageLimits);
  expect((await watch.pending()).what).toBe('catalog has not replaced a pod yet');
});
