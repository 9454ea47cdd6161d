import { recorded } from '../../cluster/node-history.ts';
import { parseNodeArguments } from '../../cluster/node-names.ts';
import { whatCostsPoints } from '../../debrief/score.ts';
import { conclusionOf, exitFor } from '../../drill/store/verdict.ts';
import { stages } from '../../drill/verify/hint.ts';
import type { Announce } from '../../drill/verify/observe.ts';
import { exit } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { escapeControls } from '../../util/text.ts';
import type { CurrentRound } from '../event/round.ts';
import { notAllowed } from '../not-allowed.ts';
import { requestHint, requestVerify } from '../team/actions.ts';
import type { Team } from '../team/team.ts';
import type { CommandResult } from './terminal.ts';

/** Removes the indent of the commands in the text, so that they can be pasted. */
const textResult = (text: string, status: number = exit.ok): CommandResult => ({
  text: escapeControls(text.replace(/^ {4}/gm, '')),
  status,
});

const marks = { pass: 'pass', fail: 'FAIL', unknown: ' ?  ' };

/** Runs `faultdrill ARGS` for a team that typed it in its terminal. */
export async function runCommand(
  event: CurrentRound,
  team: Team,
  [command, ...rest]: string[],
  print?: Announce,
): Promise<CommandResult> {
  if (!event.allowsClusterAccess) throw notAllowed('The round is not running.');
  switch (command) {
    case 'brief':
      return textResult(`${team.summaries[event.round]?.briefing ?? ''}\n\n${whatCostsPoints(event.record.hintCosts)}`);
    case 'verify': {
      const report = await requestVerify(event, team, print);
      const { status, checks } = report;
      const shown = checks.filter(({ kind }) => kind !== 'guard' || status !== 'broken');
      return textResult(
        `${shown.map((check) => `  ${marks[check.status]}  ${check.title}${check.kind === 'guard' && check.status === 'pass' ? '' : `: ${check.evidence}`}\n`).join('')}\n${status}: ${conclusionOf(report)}`,
        exitFor(report),
      );
    }
    case 'hint': {
      const { stage, cost, text } = await requestHint(event, team, {
        agreed: rest.some((word) => ['--yes', '-y'].includes(word)) ? Infinity : undefined,
      });
      return textResult(text ?? `Hint ${stage} of ${stages} costs ${cost} points. To buy it: hint --yes`);
    }
    case 'node': {
      const { name, command: args } = parseNodeArguments(rest);
      const node = team.drill?.environment.node;
      if (!node)
        throw notAllowed('This drill has no node access. On a shared cluster, every fault can be found with kubectl.');
      if (args.length === 0)
        throw notAllowed(
          'For a shell on a node, open its tab above. For one command: faultdrill node [--name NAME] -- COMMAND',
        );
      const printed = await node(
        `set +e; { ${recorded(args).map(quote).join(' ')}; echo " $?"; } 2>&1 | tail -c 200000`,
        name,
      );
      const end = printed.lastIndexOf(' ');
      return { text: printed.slice(0, end).trimEnd(), status: Number(printed.slice(end)) };
    }
    default:
      throw notAllowed('In this terminal, the faultdrill commands are brief, hint, verify, kubectl, debug and node.');
  }
}
