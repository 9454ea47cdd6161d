import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { Problem } from './problem.ts';

const reasons: Record<string, string> = {
  ENOSPC: 'there is no space left on the disk',
  EDQUOT: 'your disk quota is used up',
  EROFS: 'its file system is read-only',
  EACCES: 'you do not have permission',
  EPERM: 'the operation is not permitted',
  ENOTDIR: 'a part of its path is a file, not a folder',
  EEXIST: 'a file is in its place',
};

/** Asks the nearest folder that exists why nothing can be created in it. */
function whyNotWritable(path: string): Problem | undefined {
  if (!existsSync(path)) return whyNotWritable(dirname(path));
  try {
    return void accessSync(path, constants.W_OK);
  } catch (error) {
    return asFileProblem(error);
  }
}

/** Explains an error of the file system. Returns undefined for any other error. */
export function asFileProblem(error: unknown): Problem | undefined {
  const { code = '', path = 'one of its files', syscall = '' } = (error ?? {}) as NodeJS.ErrnoException;
  // Node's recursive mkdir reports ENOENT where the true error is EROFS.
  if (code === 'ENOENT' && syscall === 'mkdir') return whyNotWritable(path);
  if (!reasons[code] || /^(listen|connect|kill|spawn)/.test(syscall)) return undefined;
  return new Problem(
    `faultdrill cannot use ${path}, because ${reasons[code]} (${code}).`,
    'Check that the folder is writable and that its disk has room. To make faultdrill use other folders, set FAULTDRILL_HOME and FAULTDRILL_CACHE.',
  );
}
