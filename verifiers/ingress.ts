import type { Verifier } from '../src/api/app.ts';
import type { Expected } from '../src/traffic/expected.ts';
import { nodePort } from './node-port.ts';

/** The app answers through the ingress controller, which has the drill's NodePort. Its id is `ingress`. */
export function ingress(expected: Expected & { path: string; headers?: Record<string, string> }): Verifier {
  const title = `${expected.path} answers through the ingress`;
  return { ...nodePort(expected), id: 'ingress', title, waitsFor: 'the ingress controller' };
}
