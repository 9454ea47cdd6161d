import type { NodeShell } from './cluster.ts';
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
