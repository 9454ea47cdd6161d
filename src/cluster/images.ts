import { readFileSync } from 'node:fs';
import { chmod, cp } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest } from '../kit/digest.ts';
import { cached } from './cached.ts';
import type { Home } from './home.ts';
import { run } from './run.ts';
import type { ImageRole } from './supply.ts';

/** The build writes the workload to dist/workload.mjs, whether this module runs from src/ or from dist/src/. */
export const workloadFile = fileURLToPath(new URL('dist/workload.mjs', import.meta.resolve('faultdrill/package.json')));

/** The tag changes with the content. The registry is `localhost`, so a missing image is never sought outside. */
export function imageName(role: ImageRole | 'terminal', source: string): string {
  return `localhost/${role}:${digest(source, role === 'app' ? readFileSync(workloadFile) : '').slice(0, 7)}`;
}

/** The path of an image's archive. `fill` writes it once, as image.tar in the folder it is given. */
export async function cachedImage(home: Home, name: string, fill: (draft: string) => Promise<void>): Promise<string> {
  return join(await cached(join(home.cache, 'images', name.replace(/\W/g, '-')), fill), 'image.tar');
}

/** A tar file, in `folder`, that holds the workload where the entrypoint expects it, readable by any user. */
export async function programLayer(folder: string): Promise<string> {
  await cp(workloadFile, join(folder, 'app/main.mjs'));
  await chmod(join(folder, 'app'), 0o755);
  await chmod(join(folder, 'app/main.mjs'), 0o644);
  // The variable keeps macOS from adding its own attribute files.
  await run('tar', ['-cf', 'program.tar', 'app'], { cwd: folder, env: { COPYFILE_DISABLE: '1' } });
  return join(folder, 'program.tar');
}
