// Escaping for Markdown and CSV. Names and patches come from the cluster, and titles come from anyone's scenario, so
// none of them may be interpreted as markup.
import { escapeControls } from '../util/text.ts';

/**
 * Escapes a line or a table cell of Markdown. It also escapes @ and ://, so that nothing becomes a mention or a link.
 */
export function markdown(text: string): string {
  const entities: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };
  return escapeControls(text)
    .replaceAll('\n', ' ')
    .replace(/[\\`*_[\]|~#!@$]|:(?=\/\/)/g, '\\$&')
    .replace(/[<>&]/g, (mark) => entities[mark] ?? mark);
}

/** Splits text at backticks. The parts with odd indexes are the code spans. */
export const codeSpans = (prose: string): string[] => prose.split(/`([^`\n]+)`/);

export function fenced(code: string, language = 'sh'): string {
  const longest = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${escapeControls(code)}\n${fence}`;
}

export function markdownTable(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  return [line(head), line(head.map(() => '---')), ...rows.map((row) => line(row.map(markdown)))].join('\n');
}

/** Adds an apostrophe before a cell that begins like a formula, because a spreadsheet would evaluate it. */
export function csvCell(value: string | number | null): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = escapeControls(value).replace(/^\s*[=+\-@]/, "'$&");
  return /[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
