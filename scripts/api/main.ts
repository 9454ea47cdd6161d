// Writes api-report.txt, and the generated parts of the manual. With --check, it only says whether they match the source.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Scenario } from '../../src/api/scenario.ts';
import { builtInIds, loadBuiltIn } from '../../src/catalogue/built-in.ts';
import { inTrackOrder } from '../../src/catalogue/tracks.ts';
import { readApi } from './read.ts';
import { tablesOf } from './scenarios.ts';
import { referenceOf, reportOf } from './write.ts';

const api = readApi();
// jiti hands out half-loaded modules when several that share imports are loaded at once.
const scenarios: Scenario[] = [];
for (const id of builtInIds) scenarios.push(...(await loadBuiltIn([id])));

const withRest = (rest: string) => (now: string) =>
  now.replace(/(?<=<!-- `npm run api` writes the rest of this page\. -->\n)[\s\S]*/, () => rest);
const wanted: Record<string, (now: string) => string> = {
  'api-report.txt': () => reportOf(api),
  'docs/api.md': withRest(referenceOf(api)),
  'docs/scenarios.md': withRest(tablesOf(inTrackOrder(scenarios))),
};

for (const [file, textFrom] of Object.entries(wanted)) {
  const now = readFileSync(file, 'utf8');
  const text = textFrom(now);
  if (text === now) continue;
  if (process.argv.includes('--check')) {
    console.error(
      `${file} does not match the source. Run \`npm run api\`, and check that the change breaks no user's program.`,
    );
    process.exitCode = 1;
  } else writeFileSync(file, text);
}
