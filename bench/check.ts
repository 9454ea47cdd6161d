import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Figure, faultdrill, median, seconds } from './measure.ts';

const count = 200;

/** A sweep of 200 Services, each with the two pods of a drill's catalog behind it. */
export async function checkFigures(runs: number): Promise<Figure[]> {
  const { kubeconfig, probeImage } = JSON.parse(await faultdrill('start label-typo --seed 0 --json'));
  await faultdrill('solve --yes');
  const items = Array.from({ length: count }, (_each, index) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: `many-${index}`, labels: { many: 'yes' } },
    spec: { selector: { app: 'catalog' }, ports: [{ name: 'api', port: 80, targetPort: 'http' }] },
  }));
  const folder = mkdtempSync(join(tmpdir(), 'faultdrill-bench-'));
  writeFileSync(join(folder, 'services.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await faultdrill(`kubectl -- create -f ${join(folder, 'services.json')}`).finally(() =>
    rmSync(folder, { recursive: true }),
  );

  const sweep = async (more = '') => {
    const printed = await faultdrill(
      `check shop -l many --kubeconfig ${kubeconfig} --probe-image ${probeImage}${more}`,
    );
    if (!printed.includes(`check: ${count} passed`)) throw new Error(`check did not pass every Service:\n${printed}`);
  };
  await sweep(' --wait');
  const times: number[] = [];
  for (let run = 0; run < runs; run += 1) times.push(await seconds(sweep));
  return [{ name: `check, ${count} Services`, value: median(times), unit: 's', must: 60 }];
}
