// Renders what the user gave `adopt`. It only reads their files.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { settingsName } from '../catalogue/adopted/settings.ts';
import { helmEnv } from '../cluster/helm.ts';
import type { DrillDirectory } from '../cluster/home.ts';
import type { Artifacts } from '../cluster/supplies/supply.ts';
import type { KubeObject } from '../kube/objects.ts';
import { describeUnread, readManifestFiles } from '../staging/lint/input/files.ts';
import { parseDocuments } from '../staging/lint/input/parse.ts';
import { indexOf, isChart, renderingError } from '../staging/lint/input/render.ts';
import { MergedDocument } from '../staging/lint/model/field.ts';
import { isForATool, type Manifest, manifestsIn } from '../staging/lint/model/manifest.ts';
import { digest } from '../util/digest.ts';
import { UsageProblem } from '../util/problem.ts';
import { run } from '../util/run.ts';

export interface Source {
  path: string;
  type: 'manifests' | 'kustomize' | 'helm';
  values: string[];
  set: string[];
}

export function sourceOf(given: string, values: string[] = [], set: string[] = []): Source {
  const missing = [given, ...values].find((path) => !existsSync(path));
  if (missing) throw new UsageProblem(`There is no file or folder ${missing}.`, 'Check the path.');
  const index = indexOf(resolve(given));
  const path = index && !index.endsWith('.tgz') ? dirname(index) : resolve(given);
  const type = index ? (isChart(index) ? 'helm' : 'kustomize') : 'manifests';
  if (type !== 'helm' && values.length + set.length > 0)
    throw new UsageProblem(
      `--values and --set are for a Helm chart, and ${given} has no Chart.yaml.`,
      "Leave them out, or give the chart's folder.",
    );
  return { path, type, values: values.map((file) => resolve(file)), set };
}

/** A chart may render a new password each time. So whether it has changed is judged by its files. */
export function digestOfChart({ path, values, set }: Source, leftOut: string): string {
  const inside = statSync(path).isDirectory() ? readdirSync(path, { recursive: true, encoding: 'utf8' }).sort() : [''];
  const files = [
    ...inside.filter((name) => !/(^|[\\/])\.git([\\/]|$)/.test(name)).map((name) => join(path, name)),
    ...values,
  ].filter((file) => !file.startsWith(leftOut + sep) && statSync(file, { throwIfNoEntry: false })?.isFile());
  return digest(...files.map((file) => digest(readFileSync(file))), ...set);
}

export interface Renderer {
  /** The name of the Helm release. */
  name: string;
  namespace: string;
  directory: DrillDirectory;
  artifacts(): Promise<Artifacts>;
}

export async function render(
  source: Source,
  { name, namespace, directory, artifacts }: Renderer,
): Promise<KubeObject[]> {
  const { path, type, values, set } = source;
  if (type === 'manifests') return readObjects([path]);
  const { tools, helm, kubernetes } = await artifacts();
  const flags = [
    ...['--namespace', namespace, '--kube-version', kubernetes, '--include-crds', '--skip-tests'],
    ...values.flatMap((file) => ['--values', file]),
    ...set.flatMap((assignment) => ['--set', assignment]),
  ];
  const [program, ...args] =
    type === 'helm' ? [await helm('machine'), 'template', name, path, ...flags] : [tools.kubectl, 'kustomize', path];
  // Neither needs a cluster, and neither may read the user's kubeconfig.
  const env = { ...helmEnv(directory), KUBECONFIG: join(directory.path, 'no-kubeconfig'), KUBERC: 'off' };
  const next =
    type === 'helm'
      ? 'Give what the chart needs with --values or --set. If it lacks its dependencies, run `helm dependency build` on it first.'
      : 'Correct the kustomization, or render it yourself and adopt the result.';
  const text = await run(program, args, { env, seconds: 120 }).catch((error: unknown) => {
    throw new UsageProblem(renderingError(error, set), next);
  });
  const objects = objectsOf(parseDocuments(text).flatMap((document) => manifestsIn(document, path)));
  if (objects.length === 0) throw new UsageProblem(`${path} renders no object.`, next);
  return objects;
}

/** The objects in files and folders. A folder that `adopt` has written is not a part of the app. */
export async function readObjects(paths: string[]): Promise<KubeObject[]> {
  const { manifests, unread } = await readManifestFiles(paths, { everyFile: true });
  const isOwn = (file = '') => !paths.includes(file) && existsSync(join(dirname(file), settingsName));
  const failed = unread.filter(({ file }) => !isOwn(file));
  if (failed.length > 0)
    throw new UsageProblem(
      failed.map(describeUnread).join('\n'),
      "Correct the file. For a chart or a kustomization, give that one's own folder.",
    );
  return objectsOf(manifests.filter(({ file }) => !isOwn(file)));
}

function objectsOf(manifests: Manifest[]): KubeObject[] {
  return manifests
    .filter((manifest) => manifest.name !== '' && !isForATool(manifest))
    .map(({ root, file, name }) => {
      if (root instanceof MergedDocument)
        throw new UsageProblem(`${file}:${root.repeated[0]?.line}: ${root.explanation}`, 'Correct the file.');
      // A template that renders nothing leaves a null, which the API server reads as a missing field.
      const object = JSON.parse(JSON.stringify(root.value), (key, value) =>
        value === null && key !== 'default' ? undefined : value,
      );
      if (typeof object.apiVersion !== 'string' || typeof object.kind !== 'string' || !object.metadata)
        throw new UsageProblem(
          `${file}:${root.line}: this object needs apiVersion, kind and metadata.`,
          'Correct the file.',
        );
      const { generateName, ...metadata } = object.metadata;
      return { ...object, metadata: { ...metadata, name: metadata.name ? name : `${generateName}first` } };
    });
}
