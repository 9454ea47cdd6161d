import { createReadStream, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { decode } from '../../../util/decode.ts';
import { messageOf, UsageProblem } from '../../../util/problem.ts';
import { type Manifest, manifestsIn } from '../model/manifest.ts';
import { limits, UnreadableError } from '../unreadable.ts';
import { filesUnder, readFolder } from './folders.ts';
import { parseDocuments } from './parse.ts';
import { withTemplateSources } from './sources.ts';

export interface UnreadFile {
  file: string;
  line?: number;
  message: string;
}

/** Reads files within one limit of size. A file that cannot be read is recorded, and the others are still read. */
export class ManifestReader {
  readonly unread: UnreadFile[] = [];
  readonly #seen = new Set<string>();
  #bytesLeft = limits.bytes;

  async attempt<T>(file: string, work: () => T[] | Promise<T[]>): Promise<T[]> {
    try {
      return await work();
    } catch (error) {
      const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      const message = missing ? 'there is no such file or folder. Check the path.' : messageOf(error);
      this.unread.push({ file, line: error instanceof UnreadableError ? error.line : undefined, message });
      return [];
    }
  }

  /** A folder may have any other YAML or JSON. Without `everyFile`, a file that looks like no manifest is passed over. */
  async read(files: string[], { everyFile = false } = {}): Promise<Manifest[]> {
    const manifests: Manifest[][] = [];
    for (const file of files) manifests.push(await this.attempt(file, () => this.#readOne(file, everyFile)));
    return manifests.flat();
  }

  async #readOne(file: string, everyFile: boolean): Promise<Manifest[]> {
    if (this.#seen.has(file)) return [];
    this.#seen.add(file);
    if (file !== '-' && statSync(file).size > this.#bytesLeft) throw tooLarge();
    const bytes = await readAtMost(file === '-' ? process.stdin : createReadStream(file), this.#bytesLeft);
    const text = decode(bytes);
    if (!everyFile && !looksLikeManifest(text)) return [];
    this.#bytesLeft -= bytes.length;
    const manifests = parseDocuments(text).flatMap((document) => manifestsIn(document, file));
    return file === '-' ? withTemplateSources(manifests, text, '.') : manifests;
  }

  /** Empty input is an error. Otherwise a failed `helm template` earlier in a pipe would pass as clean. */
  refuseEmpty(paths: string[], objects: number, next: string): void {
    if (objects > 0 || this.unread.length > 0) return;
    throw new UsageProblem(`There is no Kubernetes object in ${paths.map(describeFile).join(', ')}.`, next);
  }
}

/** This does not parse the text, so that a manifest with a syntax error still counts. */
function looksLikeManifest(text: string): boolean {
  const has = (keys: string) => new RegExp(`(^\\uFEFF?(- | {2}|--- )?\\{?|["'])(${keys})["']? ?:`, 'im').test(text);
  return text.includes('\0') || (has('kind') && has('apiVersion|metadata'));
}

export const isFolder = (path: string): boolean =>
  path !== '-' && Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());

/**
 * The objects in files, folders and "-", as they are written. Nothing is rendered. With `everyFile`, no YAML file of a
 * folder is passed over, so one that is too damaged to look like a manifest is still reported.
 */
export async function readManifestFiles(
  paths: string[],
  { everyFile = false } = {},
): Promise<{ manifests: Manifest[]; unread: UnreadFile[] }> {
  const reader = new ManifestReader();
  const each: Manifest[][] = [];
  for (const path of paths) {
    const isNamed = !isFolder(path);
    const files = isNamed ? [path] : await reader.attempt(path, () => filesUnder(readFolder(path)));
    each.push(await reader.read(files, { everyFile: isNamed || everyFile }));
  }
  const manifests = each.flat();
  reader.refuseEmpty(paths, manifests.length, 'Give rendered manifests, in files that end in .yaml, .yml or .json.');
  return { manifests, unread: reader.unread };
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

export const describeFile = (file: string): string => (file === '-' ? 'standard input' : file);

export const describeUnread = ({ file, line, message }: UnreadFile): string =>
  `Cannot read ${describeFile(file)}${line ? `:${line}` : ''}: ${message}`;
