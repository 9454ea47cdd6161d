import { existsSync, statSync } from 'node:fs';
import { chmod, rename, rm } from 'node:fs/promises';
import { Problem } from '../../../util/problem.ts';
import type { ShowDetail } from '../../../util/progress.ts';
import { run } from '../../../util/run.ts';
import { withoutPasswords } from '../../../util/secrets.ts';
import { megabytes } from '../../../util/text.ts';
import { sha256 } from '../../images/archive.ts';

export interface Download {
  url: string;
  checksumUrl: string;
  file: string;
  /** The incomplete download. The next attempt resumes from it. */
  partial: string;
}

/** curl's exit status for a server that cannot resume. */
const cannotResume = 33;

/** Fetches a program to `file`, and makes it executable only if it matches the SHA-256 at `checksumUrl`. */
export async function download({ url, checksumUrl, file, partial }: Download, report: ShowDetail): Promise<void> {
  const next = `Check the connection and try again, or install the program on PATH yourself. Its URL is ${withoutPasswords(url)}`;
  // curl follows the user's proxy and certificate settings, which Node's own fetch does not.
  const curl = (...args: string[]) =>
    run('curl', ['--fail', '--silent', '--show-error', '--location', '--connect-timeout', '20', ...args], {
      next,
      seconds: 900,
    });
  const [expected] = (await curl('--max-filesize', '4096', '--url', checksumUrl)).trim().toLowerCase().split(/\s/);
  const isComplete = async () => existsSync(partial) && (await sha256(partial)) === expected;
  const reportSize = () => report(megabytes(statSync(partial, { throwIfNoEntry: false })?.size ?? 0));

  const ticker = setInterval(reportSize, 500);
  try {
    if (existsSync(partial) && !(await isComplete()))
      await curl('--continue-at', '-', '--output', partial, '--url', url).catch((error: Problem) => {
        if ((error.cause as { exitCode?: number }).exitCode !== cannotResume) throw error;
      });
    if (!(await isComplete())) await curl('--output', partial, '--url', url);
  } finally {
    clearInterval(ticker);
  }
  reportSize();
  const actual = await sha256(partial);
  if (actual !== expected) {
    await rm(partial);
    throw new Problem(`The download does not match its checksum (${actual}), so it was discarded.`, next);
  }
  await chmod(partial, 0o755);
  await rename(partial, file);
}
