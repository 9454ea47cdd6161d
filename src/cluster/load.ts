import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exit, Problem } from '../kit/problem.ts';
import type { OwnImage } from '../kit/scenario.ts';
import type { Cluster, NodeShell } from './cluster.ts';
import { engine, hasImage } from './engine.ts';
import { architecture } from './machine.ts';
import { clusterFolder } from './record.ts';
import type { Image } from './supply.ts';

const ctr = 'ctr --namespace k8s.io images';

/** Puts on the node whichever of these images it lacks. */
export async function loadImages(node: NodeShell, images: Image[]): Promise<void> {
  const present = (await node(`${ctr} list --quiet`)).split('\n');
  const missing = images.filter((image) => !present.includes(image.name));
  await Promise.all(
    missing.map(async (image) => node(`${ctr} import -`, { inputFile: await image.archive(), seconds: 300 })),
  );
}

/** Puts an author's own image on the node, every time, because it may have been rebuilt under the same name. */
export async function loadOwnImage({ node, tools, slot }: Cluster, { name, archive }: OwnImage): Promise<void> {
  const saved = join(clusterFolder(slot), 'image.tar');
  const next = `Write it to a file with \`docker save -o FILE ${name}\`, and give that file as the image's \`archive\`.`;
  const inputFile = archive instanceof URL ? fileURLToPath(archive) : (archive ?? saved);
  if (archive && !existsSync(inputFile)) throw new Problem(`There is no file ${inputFile}.`, next, exit.usage);
  if (!archive) {
    if (!(await hasImage(tools, name))) {
      if (tools.supply === 'embedded')
        throw new Problem(`The embedded engine has no network, so it cannot pull ${name}.`, next, exit.usage);
      await engine(tools, ['pull', name], { seconds: 1800, next });
    }
    await engine(tools, ['save', name], { outputFile: saved, seconds: 600 });
  }
  // An archive may list platforms whose layers it lacks: https://github.com/kubernetes-sigs/kind/issues/3795
  await node(`${ctr} import --platform linux/${architecture} -`, { inputFile, seconds: 600, next });
  await rm(saved, { force: true });
  const tagged = /[:@][^/]+$/.test(name) ? name : `${name}:latest`;
  const present = (await node(`${ctr} list --quiet`)).split('\n');
  if (!present.some((each) => `/${each}`.endsWith(`/${tagged}`)))
    throw new Problem(`${inputFile} does not hold ${tagged}.`, next, exit.usage);
}
