import type { Verifier } from '../src/api/index.ts';
import { nodePort } from './node-port.ts';
import type { Expected } from './replies.ts';

/** The app answers through the ingress controller, which is what holds the drill's NodePort. */
export function ingress(expected: Expected & { path: string }): Verifier {
  const title = `${expected.path} answers through the ingress`;
  return { ...nodePort(expected), id: 'ingress', title, waitsFor: 'the ingress controller' };
}
