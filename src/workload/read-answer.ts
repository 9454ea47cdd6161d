import type { Readable } from 'node:stream';

const longestAnswer = 65_536;

export interface ReadOptions {
  /** The request's deadline. */
  signal: AbortSignal;
  /** Reading stops when the text matches. */
  until?: RegExp;
  /** Reading stops when the server has sent something and is then silent for this long. */
  quietMs?: number;
  /** Set if `quietMs` also applies to a server that has sent nothing. */
  mayBeSilent?: boolean;
  /** Set if the server announced a length, so that a part of the answer is a failure. */
  mustEnd?: boolean;
  /** Set if the protocol marks the end of an answer, so that a lost connection is a failure. */
  isFramed?: boolean;
}

/**
 * Reads an answer from a server that may never close the connection. At the deadline, the text that has arrived is the
 * answer, and no text is a timeout. The stream is destroyed afterwards.
 */
export function readAnswer(stream: Readable, options: ReadOptions): Promise<{ text: string; closed: boolean }> {
  const { signal, until, quietMs, mayBeSilent, mustEnd, isFramed } = options;
  let timer: NodeJS.Timeout | undefined;
  return new Promise<{ text: string; closed: boolean }>((resolve, reject) => {
    let text = '';
    const stop = () => resolve({ text: text.slice(0, longestAnswer), closed: false });
    const stopWhenQuiet = () => {
      clearTimeout(timer);
      if (quietMs !== undefined) timer = setTimeout(stop, quietMs);
    };
    // A server that closes without reading the request resets the connection, which does not undo its answer.
    const fail = (error: unknown) => (text && !mustEnd && (signal.aborted || !isFramed) ? stop() : reject(error));
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (text.length >= longestAnswer || (!mustEnd && until?.test(text))) stop();
      else stopWhenQuiet();
    });
    stream.on('end', () => resolve({ text, closed: true }));
    stream.on('error', (error) =>
      fail(signal.aborted ? { code: 'ABORT_ERR', message: 'The operation was aborted' } : error),
    );
    if (mayBeSilent) stopWhenQuiet();
  }).finally(() => {
    clearTimeout(timer);
    stream.destroy();
  });
}
