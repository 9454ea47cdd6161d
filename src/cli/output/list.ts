import type { Listing } from '../../api/listing.ts';
import { escapeControls } from '../../util/text.ts';
import { paint, prose, table, widthsOf, wrap } from './print.ts';

export interface Section {
  title: string;
  /** A step of a course that names only a topic has the level `any`. */
  rows: (Omit<Listing[number], 'level'> & { level: string })[];
}

/** The title comes first, because it names only the symptom. The id names the fault. */
export function listText(sections: Section[]): string {
  const filled = sections.filter(({ rows }) => rows.length > 0);
  const wide = filled.map(({ rows }) => {
    const cells = rows.map(({ id, title, level, minutes }) => [title, level, String(minutes), id]);
    return [['TITLE', 'LEVEL', 'MIN', 'ID'], ...cells];
  });
  const fits = !process.stdout.isTTY || wide.every((cells) => widthOf(cells) <= process.stdout.columns);
  const tables = filled.map(({ title, rows }, index) => {
    const narrow = rows.map(
      (row) => `${wrap(row.title)}\n${paint('dim', `  ${row.level}, ${row.minutes} min, ${row.id}`)}`,
    );
    return `${paint('bold', escapeControls(title))}\n${fits ? padded(wide[index] ?? []) : narrow.join('\n')}`;
  });
  const topics = [...new Set(filled.flatMap(({ rows }) => rows.flatMap((row) => row.topics)))].sort();
  return [...tables, prose(`Topics, for --topic: ${topics.join(', ')}`)].join('\n\n');
}

const widthOf = (cells: string[][]): number => widthsOf(cells).reduce((sum, width) => sum + width + 2, -2);

/** An id must stay in one piece, so the last column is not wrapped as in other tables. */
const padded = (cells: string[][]): string => table(cells, cells.flat());
