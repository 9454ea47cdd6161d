// A probe may get little processor time, and loading these must not count as the time of a request.
import { failureOf } from '../../traffic/expected.ts';
import { expectedOf, type Question, type ReadSecret, requestOf } from '../../traffic/question.ts';
import type { Reply } from '../../traffic/request.ts';
import { type ProbeRequest, type ProbeResult, secretsPath, usualSeconds } from './messages.ts';
import 'node:http2';
import 'node:tls';
import { readFile } from 'node:fs/promises';
import { send } from '../../traffic/send.ts';

const readSecret: ReadSecret = (name, key) => readFile(`${secretsPath}/${name}/${key}`, 'utf8').catch(() => undefined);

export async function ask({ host, port, ...question }: ProbeRequest): Promise<Reply> {
  const { protocol, headers } = question;
  // A question says how to ask a port, which is nothing to a name server.
  if (protocol === 'lookup') return send({ protocol, host, port, timeoutMs: 1000 * usualSeconds.lookup });
  const times =
    protocol === 'udp'
      ? { timeoutMs: 1000 * usualSeconds.udp }
      : { connectMs: 1000 * usualSeconds.connect, timeoutMs: 1000 * usualSeconds.answer };
  return requestOf({ ...question, headers: { 'user-agent': 'faultdrill-check', ...headers } }, readSecret).then(
    (request) => send({ host, port, ...times, ...request }),
    (error: Error) => ({ outcome: 'not sent', body: error.message }),
  );
}

/** Unless the question lists statuses, any that is no server error shows that the app is there. */
export function judge(reply: Reply, question: Question): ProbeResult {
  const { outcome, reason, status, body } = reply;
  const usual = status !== undefined && status < 500 ? [status] : [];
  const failure = failureOf(reply, {
    ...expectedOf(question),
    status: question.status?.length ? question.status : usual,
  });
  return {
    outcome: reason ?? outcome,
    status,
    isWrong: failure === 'wrong answer' || undefined,
    detail: outcome === 'rejected' || outcome === 'not sent' ? body : undefined,
    // A server that asks for a certificate is up. That is all that can be known without one.
    ok: !failure || (reason === 'wants a certificate' && !question.clientCertificate),
  };
}
