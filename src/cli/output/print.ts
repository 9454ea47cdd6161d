import { styleText } from 'node:util';
// Version 7 loads several times faster than later ones, and every command loads it.
import wrapAnsi from 'wrap-ansi';
import type { Problem } from '../../util/problem.ts';
import { escapeControls, toJson } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';

export const columns = (): number => Math.min(process.stdout.columns || process.stderr.columns || 100, 100);

/** Adds colour in a terminal. The text must be clear without the colour. */
export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors?.() ? styleText(style, text) : text;
}

/** Wraps text to the terminal's width, and indents every line after the first by `margin`. */
export function wrap(text: string, margin = 0): string {
  return wrapAnsi(escapeControls(text), Math.max(columns() - margin, 20)).replaceAll('\n', `\n${' '.repeat(margin)}`);
}

/**
 * Wraps paragraphs and list items. An indented line is a command. It is printed without wrapping or indentation, so
 * that it can be pasted into a shell even if it is part of a here-document.
 */
export function prose(text: string): string {
  const format = (line: string) => {
    if (line.startsWith('    ')) return paint('cyan', escapeControls(line.slice(4)));
    return line.startsWith('- ') ? `- ${wrap(line.slice(2), 2)}` : wrap(line);
  };
  return text.split('\n').map(format).join('\n');
}

export const widthsOf = (rows: string[][]): number[] =>
  (rows[0] ?? []).map((_cell, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));

/** Pads cells into columns, and wraps the last. A cell among `commands` stays on one line, so that it can be pasted. */
export function table(rows: string[][], commands: string[] = []): string {
  const widths = widthsOf(rows);
  const margin = widths.slice(0, -1).reduce((sum, width) => sum + width + 2, 0);
  const format = (cell: string, column: number) =>
    column < widths.length - 1 || commands.includes(cell)
      ? escapeControls(cell).padEnd(widths[column] ?? 0)
      : wrap(cell, margin);
  return rows.map((row) => row.map(format).join('  ').trimEnd()).join('\n');
}

/** Names what is wrong with files that the command can do without. */
export function reportProblems(problems: Problem[]): void {
  for (const { message, next } of problems) console.error(escapeControls(`faultdrill: ${message} ${next}`));
}

/** Prints the value as JSON with --json, and prints the text otherwise. */
export function printResult({ options }: CommandContext, value: unknown, text: () => string): void {
  console.log(options.json ? toJson(value) : text());
}
