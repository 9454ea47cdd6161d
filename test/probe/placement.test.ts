import fc from 'fast-check';
import { expect, test } from 'vitest';
import { amountOf } from '../../src/kube/quantity.ts';
import { adapt, fitResources, probeSize, usualPlacement } from '../../src/probe/placement.ts';

test('the probe fits every quota and LimitRange that leaves room for a pod', () => {
  const millicores = fc.integer({ min: 20, max: 4000 });
  fc.assert(
    fc.property(
      millicores,
      millicores,
      millicores,
      millicores,
      fc.integer({ min: 1, max: 10 }),
      (a, b, c, d, ratio) => {
        const [min, ...others] = [a, b, c, d].sort((x, y) => x - y);
        const [max, requests, limits] = others.toSorted((x, y) => (x % 7) - (y % 7));
        const quota = {
          status: { hard: { cpu: `${requests + 100}m`, 'limits.cpu': `${limits}m` }, used: { cpu: '0.1' } },
        };
        const rule = {
          type: 'Container',
          min: { cpu: `${min}m` },
          max: { cpu: `${max}m` },
          maxLimitRequestRatio: { cpu: ratio },
        };
        const fitted = fitResources(probeSize, [quota], [{ spec: { limits: [rule] } }]);
        const [request, limit] = [fitted.requests, fitted.limits].map(({ cpu }) => Math.round(amountOf(cpu) * 1000));
        expect(request).toBeGreaterThanOrEqual(Math.max(min, limit / ratio));
        expect(request).toBeLessThanOrEqual(Math.min(limit, requests));
        expect(limit).toBeLessThanOrEqual(Math.min(max, limits));
      },
    ),
  );
});

test("the user id comes from OpenShift's refusal, and each refusal is answered only once", () => {
  const refusal = '.containers[0].runAsUser: Invalid value: 65532: must be in the ranges: [1000680000, 1000689999]';
  const taint = '0/1 nodes are available: 1 node(s) had untolerated taint {dedicated: staging}.';
  expect(adapt(usualPlacement, refusal, []).users).toEqual([1000680000]);
  for (const reason of [refusal, taint]) expect(adapt(adapt(usualPlacement, reason, []), reason, [])).toBeUndefined();
});
