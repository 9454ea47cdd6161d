// Points a finding in Helm's output at the template that it came from.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from '../../../util/decode.ts';
import type { Manifest } from '../model/manifest.ts';

/** Helm writes `# Source: CHART/templates/FILE` above each object. An object whose template is not found stays as it is. */
export function withTemplateSources(manifests: Manifest[], text: string, chart: string): Manifest[] {
  if (!text.includes('# Source: ')) return manifests;
  const lines = text.split('\n');
  let source: string | undefined;
  const sources = lines.map((line) => {
    source = /^# Source: (\S+)/.exec(line)?.[1] ?? source;
    return source;
  });
  return manifests.map((manifest) => {
    const named = sources[manifest.root.line] ?? '';
    const file = [named.replace(/^[^/]*/, '.'), named]
      .map((path) => join(chart, path))
      .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
    return file ? { ...manifest, file, lineInFile: (line) => lineIn(file, lines[line - 1] ?? '') } : manifest;
  });
}

/** The template's line that is the same as the rendered one, or else the first with the same key. */
function lineIn(template: string, rendered: string): number {
  const lines = decode(readFileSync(template))
    .split('\n')
    .map((line) => line.trim());
  const key = `${rendered.trim().split(':')[0]}:`;
  return lines.indexOf(rendered.trim()) + 1 || lines.findIndex((line) => line.startsWith(key)) + 1 || 1;
}
