// The tables of docs/scenarios.md.
import { markdownTable } from 'markdown-table';
import { type Domains, examDomains } from '../../src/api/domains.ts';
import type { Scenario } from '../../src/api/scenario.ts';
import { tracksOf } from '../../src/catalogue/tracks.ts';
import { whyNotShared } from '../../src/drill/plan/requirements.ts';

export function tablesOf(scenarios: Scenario[]): string {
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
    return `\n## ${title}\n\n${markdownTable(rows)}\n`;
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
