import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import { type Item, itemsIn } from './items.ts';
import { limits, parseDocuments, Unreadable } from './parse.ts';

export interface Unread {
  file: string;
  line?: number;
  message: string;
}

/** The objects in files, folders and "-". A file that cannot be read is named, and hides no other. */
export async function readManifestFiles(paths: string[]): Promise<{ items: Item[]; unread: Unread[] }> {
  const [items, unread]: [Item[][], Unread[]] = [[], []];
  const refuse = (file: string, error: unknown) => {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const message = missing ? 'there is no such file or folder. Check the path.' : messageOf(error);
    unread.push({ file, line: error instanceof Unreadable ? error.line : undefined, message });
  };
  const files = paths.flatMap((path) => {
    try {
      return path !== '-' && statSync(path).isDirectory() ? filesIn(path) : [path];
    } catch (error) {
      refuse(path, error);
      return [];
    }
  });
  let room = limits.bytes;
  for (const file of new Set(files)) {
    try {
      if (file !== '-' && statSync(file).size > room) throw tooLarge();
      const bytes = await readAtMost(file === '-' ? process.stdin : createReadStream(file), room);
      room -= bytes.length;
      items.push(parseDocuments(new TextDecoder().decode(bytes)).flatMap((document) => itemsIn(document, file)));
    } catch (error) {
      refuse(file, error);
    }
  }
  // A render that failed upstream in a pipe must not pass as clean.
  if (unread.length === 0 && items.every((each) => each.length === 0)) {
    throw new Problem(
      `There is no Kubernetes object in ${paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ')}.`,
      'Give rendered manifests, in files that end in .yaml, .yml or .json.',
      exit.usage,
    );
  }
  return { items: items.flat(), unread };
}

const tooLarge = (): Unreadable =>
  new Unreadable(`it takes the input past ${limits.bytes / 2 ** 20} MiB. Lint a namespace at a time.`);

async function readAtMost(stream: Readable, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > most) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Links to folders are not followed, so there is no loop. */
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

export const describeUnread = ({ file, line, message }: Unread): string =>
  `Cannot read ${file === '-' ? 'standard input' : file}${line ? `:${line}` : ''}: ${message}`;
