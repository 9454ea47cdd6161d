import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { exit, messageOf, Problem } from '../../../util/problem.ts';
import { type Manifest, manifestsIn } from '../model/manifest.ts';
import { limits, UnreadableError } from '../unreadable.ts';
import { parseDocuments } from './parse.ts';

export interface UnreadFile {
  file: string;
  line?: number;
  message: string;
}

/**
 * Reads the objects in files, folders and "-". A file that cannot be read is reported, and the others are still read.
 */
export async function readManifestFiles(paths: string[]): Promise<{ manifests: Manifest[]; unread: UnreadFile[] }> {
  const [manifests, unread]: [Manifest[][], UnreadFile[]] = [[], []];
  const addUnread = (file: string, error: unknown) => {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const message = missing ? 'there is no such file or folder. Check the path.' : messageOf(error);
    unread.push({ file, line: error instanceof UnreadableError ? error.line : undefined, message });
  };
  const files = paths.flatMap((path) => {
    try {
      return path !== '-' && statSync(path).isDirectory() ? filesIn(path) : [path];
    } catch (error) {
      addUnread(path, error);
      return [];
    }
  });
  let bytesLeft = limits.bytes;
  for (const file of new Set(files)) {
    try {
      if (file !== '-' && statSync(file).size > bytesLeft) throw tooLarge();
      const bytes = await readAtMost(file === '-' ? process.stdin : createReadStream(file), bytesLeft);
      bytesLeft -= bytes.length;
      manifests.push(
        parseDocuments(new TextDecoder().decode(bytes)).flatMap((document) => manifestsIn(document, file)),
      );
    } catch (error) {
      addUnread(file, error);
    }
  }
  // Empty input is an error. Otherwise a failed `helm template` earlier in a pipe would pass as clean.
  if (unread.length === 0 && manifests.every((each) => each.length === 0)) {
    throw new Problem(
      `There is no Kubernetes object in ${paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ')}.`,
      'Give rendered manifests, in files that end in .yaml, .yml or .json.',
      exit.usage,
    );
  }
  return { manifests: manifests.flat(), unread };
}

const tooLarge = (): UnreadableError =>
  new UnreadableError(
    `it brings the total input to more than ${limits.bytes / 2 ** 20} MiB. Lint one namespace at a time.`,
  );

async function readAtMost(stream: Readable, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Symbolic links to folders are not followed, so a link cannot cause a loop. */
function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(
    ({ name }) => !name.startsWith('.') && name !== 'node_modules',
  );
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) =>
      entry.isDirectory()
        ? filesIn(join(folder, entry.name))
        : /\.(ya?ml|json)$/i.test(entry.name)
          ? [join(folder, entry.name)]
          : [],
    );
}

export const describeUnread = ({ file, line, message }: UnreadFile): string =>
  `Cannot read ${file === '-' ? 'standard input' : file}${line ? `:${line}` : ''}: ${message}`;
