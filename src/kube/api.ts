import { request as plainRequest } from 'node:http';
import { type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { scaled } from '../util/deadline.ts';
import { messageOf, Problem } from '../util/problem.ts';
import type { Access } from './access.ts';
import { ApiError } from './objects.ts';

/** The API server, the node or the probe gave no answer. */
export class UnreachableProblem extends Problem {}

export interface Call {
  method?: string;
  body?: unknown;
  accept?: string;
  /** The default is a merge patch, or a JSON patch if the body is a list. */
  strategic?: boolean;
  seconds?: number;
  /** Gets each warning that comes with the answer. */
  onWarning?(text: string): void;
}

/** Sends raw JSON to one API server, and returns its answer. */
export type Api = <T>(path: string, call?: Call) => Promise<T>;

/** As many as kubectl makes when the server asks it to wait. */
const mostTries = 10;

export function connect(access: Access): Api {
  const api = async <T>(path: string, call: Call = {}, tries = 1): Promise<T> => {
    const { method = 'GET', body, accept = 'application/json' } = call;
    const seconds = scaled(call.seconds ?? 15);
    const credentials = await access.credentials(path);
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      ...credentials.headers,
      accept,
      'content-type': contentType(call),
      'content-length': Buffer.byteLength(payload),
      'user-agent': 'faultdrill',
    };
    const options = { ...credentials, method, headers, signal: AbortSignal.timeout(seconds * 1000) };
    const { code, answer, isJson, retryAfter, warnings } = await send(access.server + path, options, payload).catch(
      (error: Error) => {
        const why = error.name === 'AbortError' ? `no answer in ${seconds} s` : messageOf(error);
        throw new UnreachableProblem(
          `The cluster's API server does not answer (${why}).`,
          access.ifSilent,
          undefined,
          error,
        );
      },
    );
    // An eviction that a budget forbids gets 429 too, but with no Retry-After.
    if (access.isShared && code === 429 && (retryAfter || method === 'GET') && tries < mostTries) {
      await pause(1000 * Math.min(Number(retryAfter) || 1, 30));
      return api(path, call, tries + 1);
    }
    // Such a header has a code, an agent and a quoted text.
    for (const warning of warnings) call.onWarning?.(warning.replace(/^[^"]*"|"$/g, '').replace(/\\(.)/g, '$1'));
    // Health checks, logs and proxied errors are plain text.
    const parsed = isJson && answer ? JSON.parse(answer) : answer;
    if (code >= 300) throw new ApiError(code, (parsed as { message?: string }).message ?? answer.trim());
    return parsed as T;
  };
  return (path, call) => api(path, call);
}

function contentType({ method, body, strategic }: Call): string {
  if (method !== 'PATCH') return 'application/json';
  return `application/${Array.isArray(body) ? 'json' : strategic ? 'strategic-merge' : 'merge'}-patch+json`;
}

const requestTo = (url: string): typeof request => (url.startsWith('http:') ? plainRequest : request);

function send(
  url: string,
  options: RequestOptions,
  payload: string,
): Promise<{ code: number; answer: string; isJson: boolean; retryAfter?: string; warnings: string[] }> {
  return new Promise((resolve, reject) => {
    requestTo(url)(url, options, (response) => {
      const isJson = response.headers['content-type']?.startsWith('application/json') ?? false;
      const retryAfter = response.headers['retry-after'];
      const [code, warnings] = [response.statusCode ?? 0, response.headersDistinct.warning ?? []];
      text(response).then((answer) => resolve({ code, answer, isJson, retryAfter, warnings }), reject);
    })
      .on('error', reject)
      .end(payload);
  });
}
