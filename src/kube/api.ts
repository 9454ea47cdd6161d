import { Agent, type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { Refusal } from '../kit/objects.ts';
import { messageOf, Problem } from '../kit/problem.ts';

export interface Call {
  method?: string;
  body?: unknown;
  accept?: string;
  seconds?: number;
}

/** Raw JSON to and from one API server. */
export type Api = <T>(path: string, call?: Call) => Promise<T>;

/** Only the named file is read: never the user's own kubeconfig, nor KUBECONFIG. */
export async function connect(kubeconfig: string): Promise<Api> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  const server = config.getCurrentCluster()?.server ?? '';
  const credentials: RequestOptions = {};
  await config.applyToHTTPSOptions(credentials);
  // The library's agent would pay for a TLS handshake on every request.
  const agent = new Agent({ keepAlive: true, maxSockets: 16, timeout: 30_000 });

  return async <T>(path: string, { method = 'GET', body, accept, seconds = 15 }: Call = {}) => {
    const headers = {
      accept: accept ?? 'application/json',
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'user-agent': 'faultdrill',
    };
    const options = { ...credentials, agent, method, headers, signal: AbortSignal.timeout(seconds * 1000) };
    const { code, answer } = await send(server + path, options, body).catch((error: Error) => {
      const why = error.name === 'AbortError' ? `no answer in ${seconds} s` : messageOf(error);
      const next = 'Run `faultdrill reset` to get a working cluster with the same drill.';
      throw new Problem(`The cluster's API server does not answer (${why}).`, next, undefined, error);
    });
    const parsed = parse(answer);
    if (code >= 300) throw new Refusal(code, (parsed as { message?: string }).message ?? answer.trim());
    return parsed as T;
  };
}

function send(url: string, options: RequestOptions, body: unknown): Promise<{ code: number; answer: string }> {
  const payload = body === undefined ? '' : JSON.stringify(body);
  const headers = { ...options.headers, 'content-length': Buffer.byteLength(payload) };
  return new Promise((resolve, reject) => {
    request(url, { ...options, headers }, (response) => {
      text(response).then((answer) => resolve({ code: response.statusCode ?? 0, answer }), reject);
    })
      .on('error', reject)
      .end(payload);
  });
}

/** Health checks, logs and proxied errors are plain text. */
function parse(answer: string): unknown {
  return answer.startsWith('{') ? JSON.parse(answer) : answer;
}

/** For `.catch`: turns the given status codes into `undefined`. */
export function tolerate(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Refusal && codes.includes(error.code)) return undefined;
    throw error;
  };
}
