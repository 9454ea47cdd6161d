// Writes api-report.txt and the reference in docs/api.md. With --check, it only says whether they match the source.
import { readFileSync, writeFileSync } from 'node:fs';
import { readApi } from './read.ts';
import { referenceOf, reportOf } from './write.ts';

const api = readApi();
const wanted: Record<string, (now: string) => string> = {
  'api-report.txt': () => reportOf(api),
  'docs/api.md': (now) =>
    now.replace(/(?<=<!-- `npm run api` writes the rest of this page\. -->\n)[\s\S]*/, () => referenceOf(api)),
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
