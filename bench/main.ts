// npm run bench -- [drill] [history] [lint] [check] [gameday] [--runs N] [--json]
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { table } from '../src/cli/output/print.ts';
import { checkFigures } from './check.ts';
import { drillFigures } from './drill.ts';
import { gamedayFigures } from './gameday.ts';
import { historyFigures } from './history.ts';
import { lintFigures } from './lint.ts';
import { type Figure, faultdrill } from './measure.ts';

const parts = {
  drill: drillFigures,
  history: historyFigures,
  lint: lintFigures,
  check: checkFigures,
  gameday: gamedayFigures,
};
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: 'boolean' }, runs: { type: 'string', default: '5' } },
});
const unknown = positionals.find((name) => !(name in parts));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(parts).join(', ')}.`);

// Use a temporary FAULTDRILL_HOME, so that the benchmark does not stop the user's own drills.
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

const results = figures.map((figure) => ({ ...figure, reached: figure.value <= (figure.must ?? Infinity) }));
const rows = results.map(({ name, value, unit, must, aim, detail = '', reached }) => [
  name,
  `${value.toPrecision(3)} ${unit}`,
  `${must ?? ''}${reached ? '' : ' MISSED'}`,
  `${aim ?? ''}`,
  detail,
]);
console.log(
  values.json
    ? JSON.stringify(
        { cores: availableParallelism(), node: process.version, runs: Number(values.runs), figures: results },
        null,
        2,
      )
    : table([['FIGURE', 'VALUE', 'MUST', 'AIM', 'FROM'], ...rows]),
);
