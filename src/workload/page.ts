import { readFileSync, writeFileSync } from 'node:fs';
import { env, serve } from './listen.ts';
import { log } from './log.ts';

interface Book {
  visits: number;
  entries: string[];
}

const file = `${env.DATA_DIR ?? '/data'}/guestbook.json`;

/** A guestbook with a visit counter. The count shown is the one read back from disk. */
export function page(): void {
  serve(() => {
    try {
      count(read());
      return { status: 200, type: 'text/html', body: render(read()) };
    } catch (error) {
      log(`failed to read data: ${(error as Error).message}`);
      return { status: 500, body: 'Failed to read the guestbook data.\n' };
    }
  });
}

function read(): Book {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { visits: 0, entries: [] };
    throw error;
  }
}

function count(book: Book): void {
  try {
    writeFileSync(file, JSON.stringify({ ...book, visits: book.visits + 1 }));
  } catch (error) {
    log(`failed to save the visit: ${(error as Error).message}`);
  }
}

function render({ visits, entries }: Book): string {
  const items = entries.map((entry) => `<li>${entry.replace(/[<&]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</li>\n`);
  return `<!doctype html>\n<title>Guestbook</title>\n<h1>Guestbook</h1>\n<ul>\n${items.join('')}</ul>\n<p>Visits: ${visits}</p>\n`;
}
