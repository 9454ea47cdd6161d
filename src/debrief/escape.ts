// Names and patches come from the cluster, and titles from anyone's scenario. In every format they stay text.
import { inert } from '../util/text.ts';

/** Markup that is safe as it stands. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

type Part = Html | string | number | false | undefined | Part[];

/** A template whose every value is escaped, unless it is itself the result of one. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  const draw = (part: Part): string => {
    if (part instanceof Html) return part.markup;
    if (Array.isArray(part)) return part.map(draw).join('');
    return part === false || part === undefined
      ? ''
      : inert(String(part)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  };
  return new Html(strings.map((text, index) => text + draw(parts[index])).join(''));
}

/** For a line or a table cell of Markdown. An @ or :// is broken up too, so that nothing becomes a mention or a link. */
export function markdown(text: string): string {
  const entities: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };
  return inert(text)
    .replaceAll('\n', ' ')
    .replace(/[\\`*_[\]|~#!@$]|:(?=\/\/)/g, '\\$&')
    .replace(/[<>&]/g, (mark) => entities[mark] ?? mark);
}

/** Splits an author's prose so that odd parts are what stood between backticks. */
export const codeSpans = (prose: string): string[] => prose.split(/`([^`\n]+)`/);

export function fenced(code: string): string {
  const longest = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}sh\n${inert(code)}\n${fence}`;
}

export function markdownTable(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  return [line(head), line(head.map(() => '---')), ...rows.map((row) => line(row.map(markdown)))].join('\n');
}

/** A spreadsheet would run a cell that begins like a formula. */
export function csvCell(value: string | number | null): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = inert(value).replace(/^\s*[=+\-@]/, "'$&");
  return /[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
