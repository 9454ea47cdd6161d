import { describe, expect, test } from 'vitest';
import { stillWorks } from '../../verifiers/combinators.ts';
import { visitCounter } from '../../verifiers/counter.ts';
import { ingress } from '../../verifiers/ingress.ts';
import { nodePort, toNodePort } from '../../verifiers/node-port.ts';
import { answered, contextOf, observe, signedBy } from '../support/context.ts';

describe('toNodePort', () => {
  test.each([
    ["the node's InternalIP", undefined, '172.18.0.2', 30_000],
    ['the entry Service on a shared cluster', { entry: { service: 'storefront', port: 80 } }, '10.96.0.5', 80],
    ['the name of an entry Service that is missing', { entry: { service: 'gone', port: 81 } }, 'gone.shop.svc', 81],
  ])('addresses %s', async (_what, shared, host, port) => {
    expect(await toNodePort(contextOf({ shared }))).toEqual({ protocol: 'http', host, port, path: '/' });
  });

  test('throws if the node has no address, so that the check is unknown', async () => {
    const context = contextOf({ change: ({ node }) => node.status.addresses.pop() });
    await expect(toNodePort(context)).rejects.toThrow('the node has no address');
  });
});

describe.each([
  ['nodePort', nodePort],
  ['ingress', ingress],
])('%s', (_name, verifier) => {
  const request = { path: '/cart', headers: { host: 'shop.test' } };
  test.each([
    [answered({ body: 'Your cart' }), 'pass: 6 requests answered.'],
    [answered({ status: 502 }), 'fail: 1 of 6 requests failed: HTTP 502.'],
    [answered({ body: 'Welcome' }), 'fail: 1 of 6 requests failed: not the expected answer.'],
  ])('when the last reply is %j', async (last, expected) => {
    const context = contextOf({ answer: (_request, index) => (index === 5 ? last : answered({ body: 'Your cart' })) });
    expect(await observe(verifier({ ...request, body: /cart/ }), context)).toBe(expected);
    expect(context.sent[0]).toEqual({ protocol: 'http', host: '172.18.0.2', port: 30_000, until: /cart/, ...request });
  });
});

test('only the ingress check waits for a controller, and stillWorks keeps that', () => {
  const verifier = ingress({ path: '/docs' });
  expect(nodePort({}).waitsFor).toBeUndefined();
  expect(verifier).toMatchObject({ id: 'ingress', kind: 'traffic', waitsFor: 'the ingress controller' });
  expect(stillWorks('docs', 'Docs work', verifier)).toEqual({
    ...verifier,
    id: 'docs',
    title: 'Docs work',
    kind: 'healthy',
  });
});

describe('visitCounter', () => {
  const page = (visits, entry = 'Ada') => signedBy('web-0', { body: `<li>${entry}</li><p>Visits: ${visits}</p>` });
  test.each([
    [page(9), page(10), 'pass: Visits went from 9 to 10.'],
    [page(9), page(9), 'fail: The page loads, but Visits stays at 9.'],
    [page(9), page(10, 'Bob'), 'fail: The page loads, but its entries are gone.'],
    [page(9), answered({ status: 500 }), 'fail: The page does not load: HTTP 500.'],
    [{ ...page(9), by: undefined }, page(10), 'fail: The page does not load: answered by something other than shop.'],
  ])('case %#: $2', async (first, second, expected) => {
    const context = contextOf({ answer: (_request, index) => [first, second][index] });
    expect(await observe(visitCounter('shop', 'Ada'), context)).toBe(expected);
  });
});
