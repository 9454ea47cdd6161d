// The sample program signs each answer with the request's random id, so that no other program can stand in for it.
import type { Answer } from './protocol.ts';
import type { Reply, Request } from './request.ts';

export function signerOf(signed: string | undefined, id: string): Reply['by'] {
  try {
    const { id: echoed, app, pod, address } = JSON.parse(signed ?? '');
    return echoed === id ? { app, pod, address } : undefined;
  } catch {
    return undefined;
  }
}

/** Over TCP and UDP it gets "ID COMMAND", and answers with a line for its signature and a line for the result. */
export const textOf = ({ send, line = 'PING' }: Request, id: string): string => send ?? `${id} ${line}\n`;

export function answerIn(text: string, id: string): Answer {
  const [signed, body = ''] = text.split('\n');
  return signerOf(signed, id) ? { signed, body } : { body: text };
}
