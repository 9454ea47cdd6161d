import { request as plainRequest } from 'node:http';
import { type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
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
}

/** Sends raw JSON to one API server, and returns its answer. */
export type Api = <T>(path: string, call?: Call) => Promise<T>;

export function connect(access: Access): Api {
  return async <T>(path: string, call: Call = {}) => {
    const { method = 'GET', body, accept = 'application/json' } = call;
    const seconds = scaled(call.seconds ?? 15);
    const credentials = await access.credentials();
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      ...credentials.headers,
      accept,
      'content-type': contentType(call),
      'content-length': Buffer.byteLength(payload),
      'user-agent': 'faultdrill',
    };
    const options = { ...credentials, method, headers, signal: AbortSignal.timeout(seconds * 1000) };
    const { code, answer, isJson } = await send(access.server + path, options, payload).catch((error: Error) => {
      const why = error.name === 'AbortError' ? `no answer in ${seconds} s` : messageOf(error);
      throw new UnreachableProblem(
        `The cluster's API server does not answer (${why}).`,
        access.ifSilent,
        undefined,
        error,
      );
    });
    // Health checks, logs and proxied errors are plain text.
    const parsed = isJson && answer ? JSON.parse(answer) : answer;
    if (code >= 300) throw new ApiError(code, (parsed as { message?: string }).message ?? answer.trim());
    return parsed as T;
  };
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
): Promise<{ code: number; answer: string; isJson: boolean }> {
  return new Promise((resolve, reject) => {
    requestTo(url)(url, options, (response) => {
      const isJson = response.headers['content-type']?.startsWith('application/json') ?? false;
      text(response).then((answer) => resolve({ code: response.statusCode ?? 0, answer, isJson }), reject);
    })
      .on('error', reject)
      .end(payload);
  });
}

/** For `.catch`: turns the given status codes into `undefined`. */
export function tolerate(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && codes.includes(error.code)) return undefined;
    throw error;
  };
}
