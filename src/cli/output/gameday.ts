import type { Needs } from '../../gameday/needs.ts';
import type { Links } from '../../gameday/web/views.ts';
import { counted, escapeControls } from '../../util/text.ts';
import { columns, paint, prose, table, wrap } from './print.ts';

export function linksText({ facilitator, scoreboard, teams }: Links): string {
  const rows = [
    ['Facilitator', facilitator],
    ['Scoreboard', scoreboard],
    ...teams.map(({ name, url }) => [`Team ${name}`, url]),
  ];
  const next =
    'Send each team its own link, and start the round on the facilitator page. Ctrl-C stops the server, and the same command resumes the event.';
  return `\n${rows.map(([name = '', url]) => `${paint('bold', escapeControls(name))}\n  ${url}`).join('\n')}\n\n${prose(next)}`;
}

export function warningBox(text: string): string {
  const rule = '!'.repeat(columns());
  return paint(['bold', 'red'], `\n${rule}\n${wrap(`WARNING: ${text}`)}\n${rule}`);
}

export function needsText({ name, teams, rounds, needs, warnings }: Needs): string {
  const place =
    'clusters' in needs
      ? `${counted(needs.clusters, 'kind cluster')} with ${counted(needs.nodes, 'node')} in all, ${needs.memoryGiB} GiB of memory and ${counted(needs.cores, 'core')}`
      : `${counted(needs.namespaces, 'namespace')} and ${counted(needs.pods, 'pod')} on the shared cluster, and admin rights there`;
  const minutes = Math.round(rounds.reduce((sum, round) => sum + round.minutes, 0));
  const items = [
    place,
    `The images ${needs.images.join(', ')}${needs.helm ? ', and Helm' : ''}`,
    `${counted(minutes, 'minute')} of play, and about 10 more for each debrief`,
  ];
  return [
    prose(`The file is valid. "${name}" has ${counted(teams.length, 'team')} and ${counted(rounds.length, 'round')}.`),
    table([
      ['Round', 'Minutes', 'Scenario'],
      ...rounds.map((round, index) => [`${index + 1}`, `${round.minutes}`, `${round.scenario}: ${round.title}`]),
    ]),
    prose(`It will need\n${items.map((item) => `- ${item}`).join('\n')}`),
    ...warnings.map(prose),
    'Nothing was created.',
  ].join('\n\n');
}
