import { expect, test } from 'vitest';
import { callers } from '../../verifiers/callers.ts';
import { answered, appOf, contextOf, observe, podOf, signedBy, workload } from '../support/context.ts';

const workloads = [workload('Deployment', 'cart', { role: 'a' }), workload('StatefulSet', 'orders', { role: 'b' })];
const names = { '10.2.0.1': 'cart', '10.2.0.2': 'cart', '10.2.0.3': 'orders' };

/** `report(host, index)` replaces fields of the report from the pod at that address. */
function contextWith({ report = () => ({}), change = () => {}, answer }) {
  const app = appOf();
  app.manifests.push(...workloads);
  const pods = Object.entries(names).map(([host, name]) => podOf(workloads[name === 'cart' ? 0 : 1], host, host));
  change(pods);
  const reporting = ({ host }, index) => {
    const body = JSON.stringify({ reply: signedBy('web-0'), failures: 7, ...report(host, index) });
    return answered({ by: { app: names[host] }, body });
  };
  return contextOf({ app, change: ({ objects }) => objects.push(...pods), answer: answer ?? reporting });
}

const verifier = callers(['cart', 'orders'], 'shop');

test('every ready pod of each workload is asked, and earlier failures do not count', async () => {
  const context = contextWith({});
  expect(await observe(verifier, context)).toBe('pass: New calls succeed, and none fails.');
  expect([...new Set(context.sent.map(({ host }) => host))].sort()).toEqual(Object.keys(names));
});

test.each([
  [
    'cart: 4 of 4 calls failed: refused.',
    { report: (host) => host === '10.2.0.2' && { reply: { outcome: 'refused' } } },
  ],
  [
    'cart, orders: 4 of 4 calls failed: answered by something other than shop.',
    { report: () => ({ reply: answered() }) },
  ],
  [
    'orders: its count of failed calls is still rising.',
    { report: (host, failures) => host === '10.2.0.3' && { failures } },
  ],
  ['cart, orders: it does not report on its calls.', { answer: () => answered() }],
  ['orders: no pod is ready.', { change: (pods) => pods[2].status.conditions.pop() }],
  ['orders: no pod is ready.', { change: (pods) => Object.assign(pods[2].metadata, { deletionTimestamp: 'now' }) }],
])('fails with "%s"', async (evidence, options) => {
  expect(await observe(verifier, contextWith(options))).toBe(`fail: ${evidence}`);
});

test('fails if the workload was deleted', async () => {
  expect(await observe(callers(['absent'], 'shop'), contextOf())).toBe('fail: absent: no pod is ready.');
});
