import type { Readable } from 'node:stream';

const longestAnswer = 65_536;

export interface ReadOptions {
  /** The request's deadline. */
  signal: AbortSignal;
  /** Reading stops when the text matches. */
  until?: RegExp;
  /** Reading stops when the server has sent something and is then silent for this long. */
  quietMs?: number;
  /** Reading stops when the server has sent nothing at all for this long. */
  silentMs?: number;
  /** Set if the server announced a length, so that a part of the answer is a failure. */
  mustEnd?: boolean;
  /** Set if the protocol marks the end of an answer, so that a lost connection is a failure. */
  isFramed?: boolean;
}

/**
 * Reads an answer from a server that may never close the connection. At the deadline, the text that has arrived is the
 * answer, and no text is a timeout.
 */
export function readAnswer(stream: Readable, options: ReadOptions): Promise<{ text: string; isClosed: boolean }> {
  const { signal, until, quietMs, silentMs, mustEnd, isFramed } = options;
  let timer: NodeJS.Timeout | undefined;
  return new Promise<{ text: string; isClosed: boolean }>((resolve, reject) => {
    let text = '';
    const stop = () => resolve({ text: text.slice(0, longestAnswer), isClosed: false });
    const stopAfter = (ms?: number) => {
      clearTimeout(timer);
      if (ms !== undefined) timer = setTimeout(stop, ms);
    };
    // A server that closes without reading the request resets the connection, which does not undo its answer.
    const fail = (error: unknown) => (text && !mustEnd && (signal.aborted || !isFramed) ? stop() : reject(error));
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (text.length >= longestAnswer || (!mustEnd && until?.test(text))) stop();
      else stopAfter(quietMs);
    });
    stream.on('end', () => resolve({ text, isClosed: true })).on('error', fail);
    if (signal.aborted) fail(signal.reason);
    signal.addEventListener('abort', fail);
    stopAfter(silentMs);
  }).finally(() => clearTimeout(timer));
}
