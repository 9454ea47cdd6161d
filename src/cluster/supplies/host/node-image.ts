import { join } from 'node:path';
import { digest } from '../../../util/digest.ts';
import { UsageProblem } from '../../../util/problem.ts';
import { readRecord, writeRecord } from '../../../util/stored.ts';
import { engine, engineName } from '../../engine.ts';
import type { Home } from '../../home.ts';
import { runInImage } from '../../images/helper.ts';
import { overriddenImage, overrideVariable } from '../../images/public.ts';
import type { EngineTools } from '../../tools.ts';
import { minorOf, versionOf } from '../../versions.ts';
import { embeddedMark } from '../embedded/recipe.ts';
import { inspectImage } from './pull.ts';

export interface NodeImageFacts {
  kubernetes: string;
  hasEditor: boolean;
  /** Whether the embedded supply built it. */
  isEmbedded: boolean;
}

const script = `
  cat /kind/version || true; echo
  if command -v vi && command -v less; then echo has-editor; fi
  if [ -e ${embeddedMark} ]; then echo is-embedded; fi`;

/** A public image needs no inspection. A user's own image is inspected once, and decides the Kubernetes version. */
export async function nodeImageFacts(home: Home, tools: EngineTools, wanted?: string): Promise<NodeImageFacts> {
  const image = overriddenImage('node');
  if (!image) return { kubernetes: versionOf(wanted).minor, hasEditor: false, isEmbedded: false };

  const file = join(home.state, 'node-images', `${digest((await inspectImage(tools, image))?.Id ?? image)}.json`);
  const known = readRecord<string[]>(file);
  const lines = known ?? (await runInImage(home, tools, image, script)).split('\n');
  if (!known) await writeRecord(file, lines);
  const kubernetes = minorOf(lines[0] ?? '');
  const variable = overrideVariable('node');
  if (!kubernetes)
    throw new UsageProblem(
      `${image} is not a kind node image: it has no /kind/version.`,
      `Set ${variable} to a copy of kindest/node, or unset it.`,
    );
  if (wanted && wanted !== kubernetes)
    throw new UsageProblem(
      `Kubernetes ${wanted} was requested, but the image in ${variable} has Kubernetes ${kubernetes}.`,
      `Set ${variable} to a copy of kindest/node:${versionOf(wanted).release}, or start a drill with \`--kubernetes ${kubernetes}\`.`,
    );
  return { kubernetes, hasEditor: lines.includes('has-editor'), isEmbedded: lines.includes('is-embedded') };
}

/** Gives the image a local tag on Podman. kind rewrites names for Podman, and breaks one with a port and a digest. */
export async function nameForKind(tools: EngineTools, source: string): Promise<string> {
  if (engineName(tools) === 'docker') return source;
  const name = `localhost/faultdrill-node:${digest(source)}`;
  await engine(tools, ['tag', source, name]);
  return name;
}
