import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { service } from '../scenarios/_apps/parts.ts';
import labelTypo from '../scenarios/label-typo/scenario.ts';
import { toYaml } from '../src/api/yaml.ts';
import { paramsOf, placeholderLocation } from '../src/drill/plan/plan.ts';
import { type Figure, main, median, seconds } from './measure.ts';

/** Pairs of a Deployment and its Service. Of every twenty pairs, one has a wrong port and one has a wrong selector. */
function manifests(objects: number): string {
  const params = paramsOf(labelTypo, 0, placeholderLocation);
  const pair = service(params, { name: 'NAME', team: 'shop', replicas: 2, port: 8080, servicePort: 80 })
    .map(toYaml)
    .join('---\n');
  const mistakes = [
    (text: string) => text.replace('targetPort: http', 'targetPort: 81'),
    (text: string) => text.replace('selector:\n    app: NAME', 'selector:\n    app: NAMEx'),
  ];
  return Array.from({ length: objects / 2 }, (_each, index) =>
    (mistakes[index % 20]?.(pair) ?? pair).replaceAll('NAME', `app-${index}`),
  ).join('---\n');
}

/** Deployments, and ten times as many Services. No selector matches, and each is one letter away from many labels. */
function unmatched(objects: number): string {
  const params = paramsOf(labelTypo, 0, placeholderLocation);
  const [deployment = '', svc = ''] = ['Deployment', 'Service'].map((wanted) =>
    service(params, { name: 'NAME', team: 'shop', replicas: 2, port: 8080, servicePort: 80 })
      .filter(({ kind }) => kind === wanted)
      .map(toYaml)
      .join(),
  );
  return Array.from({ length: objects }, (_each, index) =>
    index % 11 === 0 ? deployment.replaceAll('NAME', `app-${index}`) : svc.replaceAll('NAME', `app-${index}x`),
  ).join('---\n');
}

export async function lintFigures(runs: number): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), 'faultdrill-bench-'));
  const printPeakMemory = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
  const measure = async (objects: number, write = manifests, findings = objects / 20) => {
    const file = join(folder, 'all.yaml');
    writeFileSync(file, write(objects));
    const [times, peaks]: [number[], number[]] = [[], []];
    const args = ['--import', printPeakMemory, main, 'lint', file, '--json'];
    const once = async () => {
      const { stdout, stderr } = await execa(process.execPath, args, { reject: false });
      if (JSON.parse(stdout).findings?.length !== findings)
        throw new Error(`lint did not find the mistakes in the input: ${stderr}`);
      peaks.push(Number(stderr) / 1024);
    };
    for (let run = 0; run < runs; run += 1) times.push(await seconds(once));
    return { time: median(times), peak: median(peaks) };
  };
  try {
    const [small, large, huge] = [await measure(1000), await measure(10_000), await measure(100_000)];
    const [few, many] = [await measure(2200, unmatched, 2000), await measure(22_000, unmatched, 20_000)];
    return [
      {
        name: 'lint, 20,000 ÷ 2,000 Services that match nothing',
        value: many.time / few.time,
        unit: '×',
        must: 12,
        detail: `${many.time.toFixed(1)} s`,
      },
      { name: 'lint, 10,000 objects', value: large.time, unit: 's', must: 5 },
      { name: 'lint, 10,000 objects: peak memory', value: large.peak, unit: 'MiB', must: 500 },
      { name: 'lint, 10,000 ÷ 1,000 objects', value: large.time / small.time, unit: '×', must: 12 },
      {
        name: 'lint, 100,000 ÷ 10,000 objects',
        value: huge.time / large.time,
        unit: '×',
        must: 12,
        detail: `${huge.time.toFixed(1)} s, ${huge.peak.toFixed(0)} MiB`,
      },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
