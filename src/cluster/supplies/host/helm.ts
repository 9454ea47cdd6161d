import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cached } from '../../../util/cached.ts';
import type { Progress } from '../../../util/progress.ts';
import { run } from '../../../util/run.ts';
import type { Home } from '../../home.ts';
import { helmRelease } from '../../versions.ts';
import { architecture } from '../machine.ts';
import { download } from './download.ts';
import { realProgramsOnPath } from './programs.ts';

const thisPlatform = `${process.platform}-${architecture}`;

/** Returns a Helm 3 from PATH, or else downloads the official release. `platform` is such as `linux-arm64`. */
export async function ensureHelm(home: Home, progress: Progress, platform = thisPlatform): Promise<string> {
  for (const path of platform === thisPlatform ? realProgramsOnPath('helm') : []) {
    const printed = await run(path, ['version', '--short'], { env: { KUBECONFIG: '/dev/null' } }).catch(() => '');
    if (printed.startsWith('v3.')) return path;
  }
  const name = `helm-v${helmRelease}-${platform}`;
  const mirror = process.env.FAULTDRILL_HELM_MIRROR?.trim().replace(/\/$/, '') || 'https://get.helm.sh';
  const [folder, url] = [join(home.cache, 'tools', name), `${mirror}/${name}.tar.gz`];
  const fill = (draft: string) =>
    progress.step(`Downloading helm v${helmRelease}`, async (report) => {
      const file = join(draft, 'helm.tar.gz');
      await download({ url, checksumUrl: `${url}.sha256sum`, partial: `${folder}.partial`, file }, report);
      await run('tar', ['-xzf', file, '-C', draft, '--no-same-owner', `${platform}/helm`]);
      await rm(file);
    });
  return join(await cached(folder, fill), platform, 'helm');
}
