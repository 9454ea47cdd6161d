// npm run bench -- [drill] [lint] [gameday] [--runs N] [--json]
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { table } from '../src/cli/output/print.ts';
import { drillFigures } from './drill.ts';
import { gamedayFigures } from './gameday.ts';
import { lintFigures } from './lint.ts';
import { type Figure, faultdrill } from './measure.ts';

const parts = { drill: drillFigures, lint: lintFigures, gameday: gamedayFigures };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: 'boolean' }, runs: { type: 'string', default: '5' } },
});
const stray = positionals.find((name) => !(name in parts));
if (stray) throw new Error(`There is no benchmark "${stray}". There are: ${Object.keys(parts).join(', ')}.`);

// A home of its own, so that nobody's drill is ended.
const home = mkdtempSync(join(tmpdir(), 'faultdrill-bench-'));
process.env.FAULTDRILL_HOME = home;
const figures: Figure[] = [];
try {
  for (const [name, measure] of Object.entries(parts)) {
    if (positionals.length === 0 || positionals.includes(name)) figures.push(...(await measure(Number(values.runs))));
  }
} finally {
  await faultdrill('down');
  rmSync(home, { recursive: true, force: true });
}

const judged = figures.map((figure) => ({ ...figure, reached: figure.value <= (figure.must ?? Infinity) }));
const rows = judged.map(({ name, value, unit, must, aim, detail = '', reached }) => [
  name,
  `${value.toPrecision(3)} ${unit}`,
  `${must ?? ''}${reached ? '' : ' MISSED'}`,
  `${aim ?? ''}`,
  detail,
]);
console.log(
  values.json
    ? JSON.stringify(
        { cores: availableParallelism(), node: process.version, runs: Number(values.runs), figures: judged },
        null,
        2,
      )
    : table([['FIGURE', 'VALUE', 'MUST', 'AIM', 'FROM'], ...rows]),
);
