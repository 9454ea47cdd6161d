import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createsPods, groupKindOf, isKind, isWorkload, titleOf } from '../../src/kube/kinds.ts';
import { pluralOf } from '../../src/kube/objects.ts';

const object = (apiVersion, kind) => ({ apiVersion, kind, metadata: { name: 'a' } });

test.each([
  ['v1', 'Service', 'Service a'],
  ['apps/v1', 'Deployment', 'Deployment a'],
  ['v1', 'Endpoints', 'Endpoints a'],
  ['serving.knative.dev/v1', 'Service', 'Service.serving.knative.dev a'],
  ['networking.istio.io/v1beta1', 'Gateway', 'Gateway.networking.istio.io a'],
])('the title of a %s %s is "%s"', (apiVersion, kind, title) => {
  expect(titleOf(object(apiVersion, kind))).toBe(title);
});

test.each([
  ['v1', 'Service', 'Service', true],
  ['serving.knative.dev/v1', 'Service', 'Service', false],
  ['v1', 'Service', 'Service.serving.knative.dev', false],
  ['apps/v1', 'Deployment', 'Deployment.apps', true],
  ['networking.istio.io/v1', 'Gateway', 'Gateway', true],
  ['networking.istio.io/v1', 'Gateway', 'Gateway.gateway.networking.k8s.io', false],
])('whether a %s %s is a %s: %s', (apiVersion, kind, wanted, expected) => {
  expect(isKind(object(apiVersion, kind), wanted)).toBe(expected);
});

test("an object's group and kind match exactly the objects of that group and kind, in any version", () => {
  const typed = fc.record({
    group: fc.constantFrom('', 'apps/', 'serving.knative.dev/'),
    version: fc.constantFrom('v1', 'v1beta1'),
    kind: fc.constantFrom('Service', 'Deployment'),
  });
  fc.assert(
    fc.property(typed, typed, (a, b) => {
      const [first, second] = [a, b].map(({ group, version, kind }) => object(group + version, kind));
      const isSame = a.group === b.group && a.kind === b.kind;
      expect([isKind(second, groupKindOf(first)), titleOf(first) === titleOf(second)]).toEqual([isSame, isSame]);
    }),
  );
});

test.each([
  ['apps/v1', 'StatefulSet', true, true],
  ['v1', 'Pod', true, true],
  ['batch/v1', 'CronJob', false, true],
  ['apps.kruise.io/v1beta1', 'StatefulSet', false, false],
  ['v1', 'Service', false, false],
])('a %s %s is a workload: %s, and creates pods: %s', (apiVersion, kind, ...expected) => {
  expect([isWorkload, createsPods].map((is) => is(object(apiVersion, kind)))).toEqual(expected);
});

test('plurals are spelt as in API paths', () => {
  const kinds = ['Pod', 'Ingress', 'NetworkPolicy', 'Gateway.networking.istio.io'];
  expect(kinds.map(pluralOf)).toEqual(['pods', 'ingresses', 'networkpolicies', 'gateways']);
});
