import { diffLines } from 'diff';
import { toYaml } from '../../api/yaml.ts';
import { otherFields, type Path, withOnly } from './fields.ts';

const limits = { unchangedLines: 14, lines: 80, lineLength: 400, editLength: 2000 };

/** A diff in which each line begins with `+`, `-` or a space. Long runs of unchanged lines are shortened. */
export function textDiff(before: string, after: string): string {
  const ended = (text: string) => text.replace(/([^\n])$/, '$1\n');
  const parts = diffLines(ended(before), ended(after), { maxEditLength: limits.editLength });
  if (!parts) return '  (too different to show)';
  const lines = parts.flatMap(({ added, removed, value }) => {
    const mark = added ? '+' : removed ? '-' : ' ';
    const marked = value
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => `${mark} ${line}`);
    const isLong = mark === ' ' && marked.length > limits.unchangedLines;
    return isLong ? [...marked.slice(0, 4), '  …', ...marked.slice(-3)] : marked;
  });
  const more = lines.length - limits.lines;
  return [...lines.slice(0, limits.lines), ...(more > 0 ? [`  … and ${more} more lines`] : [])]
    .map((line) => (line.length > limits.lineLength ? `${line.slice(0, limits.lineLength)}…` : line))
    .join('\n');
}

/** A diff of the YAML of these fields. */
export function fieldsDiff(before: unknown, after: unknown, paths: Path[]): string {
  const [old, now] = withOnly(before, after, paths).map((version) =>
    version && version !== otherFields ? toYaml(version).replaceAll(` ${otherFields}\n`, '\n') : '',
  );
  return textDiff(old ?? '', now ?? '');
}
