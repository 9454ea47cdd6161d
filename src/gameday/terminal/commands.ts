import { exitFor } from '../../drill/store/verdict.ts';
import { stages } from '../../drill/verify/hint.ts';
import { exit } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { escapeControls } from '../../util/text.ts';
import type { GameDay } from '../event/game-day.ts';
import { hintFor, verifyFor } from '../team/actions.ts';
import { refusal, type Team } from '../team/team.ts';
import type { CommandResult } from './terminal.ts';

/** Commands lose their indent, so that they can be pasted. */
const said = (text: string, status: number = exit.ok): CommandResult => ({
  text: escapeControls(text.replace(/^ {4}/gm, '')),
  status,
});

const marks = { pass: 'pass', fail: 'FAIL', unknown: ' ?  ' };

/** Answers `faultdrill WORDS`, typed in a team's terminal. */
export async function relay(event: GameDay, team: Team, [command, ...rest]: string[]): Promise<CommandResult> {
  if (!event.isOpen) throw refusal('The round is not running.');
  switch (command) {
    case 'brief':
      return said(team.summaries[event.round]?.briefing ?? '');
    case 'verify': {
      const report = await verifyFor(event, team);
      const { status, checks } = report;
      const shown = checks.filter(({ kind }) => kind !== 'guard' || status !== 'broken');
      return said(
        `${shown.map((check) => `  ${marks[check.status]}  ${check.title}${check.kind === 'guard' && check.status === 'pass' ? '' : `: ${check.evidence}`}\n`).join('')}\n${status}`,
        exitFor(report),
      );
    }
    case 'hint': {
      const { stage, cost, text } = await hintFor(event, team, {
        agreed: rest.some((word) => ['--yes', '-y'].includes(word)) ? Infinity : undefined,
      });
      return said(text ?? `Hint ${stage} of ${stages} costs ${cost} points. To buy it: hint --yes`);
    }
    case 'node': {
      const words = rest[0] === '--' ? rest.slice(1) : rest;
      const node = team.drill?.environment.node;
      if (!node)
        throw refusal('There is no node to reach. On a shared cluster, all that is wrong can be seen with kubectl.');
      if (words.length === 0)
        throw refusal('For a shell on the node, open the Node tab above. For one command: faultdrill node -- COMMAND');
      const printed = await node(`set +e; { ${words.map(quote).join(' ')}; echo " $?"; } 2>&1 | tail -c 200000`);
      const end = printed.lastIndexOf(' ');
      return { text: printed.slice(0, end).trimEnd(), status: Number(printed.slice(end)) };
    }
    default:
      throw refusal('In this terminal faultdrill has brief, hint, verify, kubectl and node.');
  }
}
