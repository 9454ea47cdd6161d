import { createHash } from 'node:crypto';
import { chmod, readFile } from 'node:fs/promises';
import { Problem } from '../../kit/problem.ts';
import { run } from '../run.ts';

/** Fetches a program to `file`, and makes it executable only if it matches the SHA-256 at `checksumUrl`. */
export async function download(url: string, checksumUrl: string, file: string): Promise<void> {
  const next = `Check the connection and try again, or install the program yourself, on PATH. It comes from ${url}`;
  // curl follows the user's proxy and certificate settings, which Node's own fetch does not.
  const curl = (...args: string[]) =>
    run('curl', ['--fail', '--silent', '--show-error', '--location', '--connect-timeout', '20', ...args], {
      next,
      seconds: 900,
    });
  const [expected] = (await curl('--max-filesize', '4096', '--url', checksumUrl)).trim().split(/\s/);
  await curl('--output', file, '--url', url);
  const actual = createHash('sha256')
    .update(await readFile(file))
    .digest('hex');
  if (actual !== expected?.toLowerCase()) {
    throw new Problem(`The download does not match its checksum (${actual}), so it was discarded.`, next);
  }
  await chmod(file, 0o755);
}
