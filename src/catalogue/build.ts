// The last step of the build. It checks the built-in scenarios as a user's are checked, and writes what derives from them.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { loaders } from '../../generated/scenarios.ts';
import { type Domains, examDomains } from '../api/domains.ts';
import type { Scenario } from '../api/scenario.ts';
import { whyNotShared } from '../drill/plan/requirements.ts';
import { mistakeAt } from '../drill/plan/scenario-error.ts';
import { loadBuiltIn } from './built-in.ts';
import { listingFile, listingOf } from './listing.ts';
import { isBuiltInPool, releasedPools } from './pools.ts';
import { tracksOf } from './tracks.ts';
import { checkScenario } from './user/check.ts';

const root = new URL('.', import.meta.resolve('faultdrill/package.json'));

export async function writeCatalogue(): Promise<void> {
  for (const [folder, load] of Object.entries(loaders)) checkBuiltIn(folder, (await load()).default);
  const scenarios = await loadBuiltIn();
  writeFileSync(listingFile, JSON.stringify(listingOf(scenarios)));

  const page = new URL('docs/scenarios.md', root);
  const before = readFileSync(page, 'utf8');
  const after = before.replace(/(?<=<!-- The build writes the rest of this page\. -->\n)[\s\S]*/, () =>
    tablesOf(scenarios),
  );
  if (after !== before) writeFileSync(page, after);
}

function checkBuiltIn(folder: string, value: unknown): void {
  const file = fileURLToPath(new URL(`scenarios/${folder}/scenario.ts`, root));
  const { id, mystery } = checkScenario(value, file);
  if (id !== folder) throw mistakeAt({ file }, `id: must be "${folder}", the name of its folder`);
  const isOpen = (pool: string) => isBuiltInPool(pool) && (releasedPools[pool]?.includes(id) ?? true);
  if (mystery && !isOpen(mystery.pool)) {
    const next = `v${Object.keys(releasedPools).length + 1}`;
    throw mistakeAt(
      { file },
      `mystery.pool: must be "${next}". A released pool cannot get new faults, or its seeds would change`,
    );
  }
}

function tablesOf(scenarios: Scenario[]): string {
  const head = ['Id', 'Title', 'Level', 'Minutes', 'Nodes', 'Shared cluster', 'Mystery pool'];
  const rowOf = (scenario: Scenario) => {
    const { id, title, level, minutes, mystery } = scenario;
    return [
      `\`${id}\``,
      title.replaceAll('|', '\\|'),
      level,
      String(minutes),
      String(scenario.nodes ?? 1),
      whyNotShared(scenario, 0) ? 'no' : 'yes',
      mystery?.pool ?? '',
    ];
  };
  const sections = tracksOf(scenarios).map(({ title, steps }) => {
    const rows = [head, ...scenarios.filter(({ id }) => steps.includes(id)).map(rowOf)];
    const widths = head.map((_name, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
    const lines = rows
      .toSpliced(
        1,
        0,
        widths.map((width) => '-'.repeat(width)),
      )
      .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |\n`);
    return `\n## ${title}\n\n${lines.join('')}`;
  });
  const exams = Object.entries(examDomains).map(([exam, names]) => {
    const items = names.map((name) => {
      const ids = scenarios
        .filter(({ domains }) => domains?.[exam as keyof Domains]?.some((each) => each === name))
        .map(({ id }) => `\`${id}\``);
      return `- **${name}:** ${ids.length === scenarios.length ? 'every scenario' : ids.join(', ')}\n`;
    });
    return `\n## By ${exam.toUpperCase()} domain\n\n${items.join('')}`;
  });
  return [...sections, ...exams].join('');
}
