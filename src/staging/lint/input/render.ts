// Runs Helm and kustomize on the folders that are theirs.
import { existsSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Home } from '../../../cluster/home.ts';
import { findRenderer } from '../../../cluster/renderers.ts';
import { defaultKubernetes } from '../../../cluster/versions.ts';
import { replacing } from '../../../secrets/encodings.ts';
import { isSensitive } from '../../../secrets/names.ts';
import { credentialsIn } from '../../../secrets/parts.ts';
import { decode } from '../../../util/decode.ts';
import { messageOf } from '../../../util/problem.ts';
import { run } from '../../../util/run.ts';
import { Field } from '../model/field.ts';
import { type Manifest, manifestsIn } from '../model/manifest.ts';
import { UnreadableError } from '../unreadable.ts';
import { parseDocuments } from './parse.ts';
import { withTemplateSources } from './sources.ts';

const kustomizations = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export const isChart = (index: string): boolean => /(^|[\\/])Chart\.yaml$|\.tgz$/.test(index);

/** The file that makes a path a chart or a kustomization. The path may be that file, or its folder. */
export function indexOf(path: string): string | undefined {
  const names = ['Chart.yaml', ...kustomizations];
  if (names.includes(basename(path)) || path.endsWith('.tgz')) return path;
  return names.map((name) => join(path, name)).find((file) => existsSync(file));
}

/** A mistake in the file is left for Helm or kustomize to report. */
function read(index: string): Field {
  try {
    return parseDocuments(decode(readFileSync(index))).find(({ keys }) => keys.length > 0) ?? new Field({});
  } catch {
    return new Field({});
  }
}

/** A library chart and a kustomize component render nothing by themselves. */
export const isOnlyAPart = (index: string): boolean =>
  isChart(index) ? read(index).at('type').text === 'library' : read(index).at('kind').text === 'Component';

/** What a kustomization is built from, through all of its bases. A local one is an absolute path. */
export function resourcesOf(index: string, found = new Set<string>()): Set<string> {
  for (const { text = '' } of isChart(index) ? [] : read(index).all('resources|bases|components.*')) {
    const path = resolve(dirname(index), text);
    const resource = !existsSync(path) && /:\/\/|^git@|^[\w-]+(\.[\w-]+)+\//.test(text) ? text : path;
    if (found.has(resource)) continue;
    found.add(resource);
    const base = indexOf(path);
    if (base) resourcesOf(base, found);
  }
  return found;
}

export interface RenderOptions {
  home: Home;
  /** Files of values, and KEY=VALUE, for Helm. */
  values?: string[];
  set?: string[];
}

export async function render(index: string, options: RenderOptions): Promise<Manifest[]> {
  const folder = index.endsWith('.tgz') ? index : dirname(index);
  const [program, args, next] = isChart(index) ? helmCommand(folder, options) : kustomizeCommand(index, options);
  // Neither needs a cluster, and neither may read the user's kubeconfig.
  const env = { KUBECONFIG: devNull, KUBERC: 'off' };
  const text = await run(program, args, { env, seconds: 120 }).catch((error: unknown) => {
    throw new UnreadableError(`${renderingError(error, options.set)}\n${next}, or leave it out with --exclude.`);
  });
  const manifests = parseDocuments(text)
    .flatMap((document) => manifestsIn(document, index))
    .map((manifest) => ({ ...manifest, lineInFile: () => 1 }));
  return folder === index ? manifests : withTemplateSources(manifests, text, folder);
}

/** What Helm or kustomize said, without the values that it quotes from the files or from --set. */
export function renderingError(error: unknown, set: string[] = []): string {
  const given = set.flatMap((assignment) =>
    isSensitive(assignment.split('=')[0] ?? '') ? assignment.split(/[=,]/).slice(1) : [],
  );
  const message = messageOf(error)
    .replace(
      /(unknown anchor |anchor |invalid map key: |cannot unmarshal !!\w+ |illegal base64 data.*?: )(['`"]?)\S+/g,
      '$1[removed]',
    )
    .replace(/(\b(?:stringData|data)\\?"?: ?(?:map\[string\]interface \{\})?)\{[^}]*\}/g, '$1[removed]');
  const pairs = [...given, ...credentialsIn(message)]
    .filter(({ length }) => length > 2)
    .map((value) => [value, '[removed]'] as const);
  return replacing(pairs, { wholeWords: true })(message);
}

type Command = [program: string, args: string[], next: string];

function helmCommand(chart: string, { home, values = [], set = [] }: RenderOptions): Command {
  const helm = findRenderer(home, 'helm');
  if (!helm) throw new UnreadableError('it is a Helm chart, and `helm` is not on PATH. Install Helm.');
  const flags = [
    ...['--kube-version', defaultKubernetes, '--skip-tests'],
    ...values.flatMap((file) => ['--values', file]),
    ...set.flatMap((assignment) => ['--set', assignment]),
  ];
  const next = 'Give what the chart needs with --values or --set, run `helm dependency build` on it';
  return [helm, ['template', 'release', resolve(chart), ...flags], next];
}

function kustomizeCommand(index: string, { home }: RenderOptions): Command {
  const folder = resolve(dirname(index));
  const remote = [...resourcesOf(index)].find((each) => each !== resolve(each));
  if (remote)
    throw new UnreadableError(
      `it needs ${remote}, and lint downloads nothing. Run \`kubectl kustomize ${dirname(index)} | faultdrill lint -\`.`,
    );
  const [kubectl, kustomize] = [findRenderer(home, 'kubectl'), findRenderer(home, 'kustomize')];
  const next = 'Correct the kustomization, pipe your own rendering into `faultdrill lint -`';
  if (kubectl) return [kubectl, ['kustomize', folder], next];
  if (kustomize) return [kustomize, ['build', folder], next];
  throw new UnreadableError('it is a kustomization, and neither `kubectl` nor `kustomize` is on PATH. Install one.');
}
