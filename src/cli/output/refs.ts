import { type Manifest, titleOf } from '../../staging/lint/model/manifest.ts';
import type { referencesTo } from '../../staging/lint/refs.ts';
import { escapeControls } from '../../util/text.ts';
import { table } from './print.ts';

type References = ReturnType<typeof referencesTo>;

export function refsJson({ kind, namespace, name }: Manifest, ports: number[], refs: References) {
  return { workload: { kind, namespace: namespace ?? null, name }, ports, refs };
}

export function refsText(workload: Manifest, ports: number[], refs: References): string {
  const target = escapeControls(`port ${ports.join(', ')} of ${titleOf(workload)}`);
  if (refs.length === 0) return `No Service, Ingress, probe or NetworkPolicy refers to ${target}.`;
  const rows = refs.map(({ kind, name, port, how, file, line }) => [
    `${kind} ${name}`,
    String(port),
    file ? `${how} (${file}:${line})` : how,
  ]);
  return `These objects refer to ${target}:\n\n${table([['OBJECT', 'PORT', 'HOW'], ...rows])}`;
}
