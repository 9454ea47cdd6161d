import { styleText } from 'node:util';
// Version 7 loads several times faster than later ones, and every command loads it.
import wrapAnsi from 'wrap-ansi';
import { escapeControls, toJson } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';

export const columns = (): number => Math.min(process.stdout.columns || process.stderr.columns || 100, 100);

/** Colour only ever repeats what the words say. */
export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors?.() ? styleText(style, text) : text;
}

/** Wraps to the terminal, under a margin. */
export function wrap(text: string, margin = 0): string {
  return wrapAnsi(escapeControls(text), Math.max(columns() - margin, 20)).replaceAll('\n', `\n${' '.repeat(margin)}`);
}

/**
 * Prose is wrapped. Indented lines are commands: they are never wrapped, and lose their indent, so that they can be
 * pasted even where they hold a here-document.
 */
export function prose(text: string): string {
  const draw = (line: string) => {
    if (line.startsWith('    ')) return paint('cyan', escapeControls(line.slice(4)));
    return line.startsWith('- ') ? `- ${wrap(line.slice(2), 2)}` : wrap(line);
  };
  return text.split('\n').map(draw).join('\n');
}

/** Pads cells into columns. */
export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_cell, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const margin = widths.slice(0, -1).reduce((sum, width) => sum + width + 2, 0);
  const draw = (cell: string, column: number) =>
    column < widths.length - 1 ? escapeControls(cell).padEnd(widths[column] ?? 0) : wrap(cell, margin);
  return rows.map((row) => row.map(draw).join('  ').trimEnd()).join('\n');
}

/** Prints the value under --json, and the text otherwise. */
export function printResult({ options }: CommandContext, value: unknown, text: () => string): void {
  console.log(options.json ? toJson(value) : text());
}
