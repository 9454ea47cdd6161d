import { randomUUID } from 'node:crypto';
import { type Engine, engine } from './engine.ts';
import type { Home } from './home.ts';

export const helperPrefix = (home: Home): string => `faultdrill-${home.id}.build-`;
export const helperName = (home: Home): string => helperPrefix(home) + randomUUID().slice(0, 8);

export interface Derivation {
  from: string;
  name: string;
  /** A tar file of what to add. It travels as a stream, so the engine need not see this machine's folders. */
  layer?: string;
  entrypoint?: string[];
}

/** Makes one image from another without running it, and without a builder. */
export async function deriveImage(
  home: Home,
  tools: Engine,
  { from, name, layer, entrypoint }: Derivation,
): Promise<void> {
  const container = helperName(home);
  await engine(tools, ['create', '--name', container, from]);
  try {
    if (layer) await engine(tools, ['cp', '-', `${container}:/`], { inputFile: layer, seconds: 600 });
    const change = entrypoint ? ['--change', `ENTRYPOINT ${JSON.stringify(entrypoint)}`] : [];
    await engine(tools, ['commit', ...change, container, name], { seconds: 600 });
  } finally {
    await engine(tools, ['rm', '--volumes', container]);
  }
}
