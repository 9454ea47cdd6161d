import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextUndoPatch, undoAnnotation } from '../../src/workload/agent/undo.ts';

const closed = 64_999;
const serviceWith = (targets, id = 'run') => ({
  metadata: { uid: 'u', resourceVersion: '7', annotations: { [undoAnnotation]: JSON.stringify({ id }) } },
  spec: { ports: targets.map((targetPort, index) => ({ port: 80 + index, protocol: 'TCP', targetPort })) },
});
const undoOf = (targets) => ({ id: 'run', uid: 'u', closed, ports: serviceWith(targets).spec.ports });

test('the undo restores only the ports that still have the closed port, and only on the version that it read', () => {
  const port = fc.record({ was: fc.oneof(fc.nat(9000), fc.constant('http')), now: fc.constantFrom(closed, 1234) });
  fc.assert(
    fc.property(fc.array(port, { minLength: 1 }), (ports) => {
      const [guard, ...steps] = nextUndoPatch(
        serviceWith(ports.map(({ now }) => now)),
        undoOf(ports.map(({ was }) => was)),
      );
      expect(guard).toEqual({ op: 'replace', path: '/metadata/resourceVersion', value: '7' });
      expect(steps.filter(({ path }) => path.startsWith('/spec'))).toEqual(
        ports.flatMap(({ was, now }, index) =>
          now === closed ? { op: 'replace', path: `/spec/ports/${index}/targetPort`, value: was } : [],
        ),
      );
    }),
  );
});

test('the undo does not change a Service that was recreated, or that another run is using', () => {
  expect(nextUndoPatch(serviceWith([closed]), { ...undoOf([80]), uid: 'other' })).toBeUndefined();
  expect(nextUndoPatch(serviceWith([closed], 'later'), undoOf([80]))).toBeUndefined();
});
