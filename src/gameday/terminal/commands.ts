import { parseNodeArguments } from '../../cluster/node-names.ts';
import { whatCostsPoints } from '../../debrief/score.ts';
import { conclusionOf, exitFor, shownChecks } from '../../drill/store/verdict.ts';
import { stages } from '../../drill/verify/hint.ts';
import { exit } from '../../util/problem.ts';
import { escapeControls } from '../../util/text.ts';
import type { RoundKind } from '../event/round-kind.ts';
import { notAllowed } from '../not-allowed.ts';
import { requestHint, requestVerify } from '../team/actions.ts';
import type { CurrentRound } from '../team/current-round.ts';
import type { Team } from '../team/team.ts';
import type { CommandResult, Requester } from './requests.ts';

/** Removes the indent of the commands in the text, so that they can be pasted. */
const textResult = (text: string, status: number = exit.ok): CommandResult => ({
  text: escapeControls(text.replace(/^ {4}/gm, '')),
  status,
});

export const terminalCommands = ['brief', 'hint', 'verify', 'kubectl', 'debug', 'node'];

const marks = { pass: 'pass', fail: 'FAIL', unknown: ' ?  ' };

/** Runs `faultdrill ARGS` for a team that typed it in its terminal. */
export async function runCommand(
  event: CurrentRound & { kind: RoundKind },
  team: Team,
  [command, ...rest]: string[],
  { print, runOnNode }: Requester,
): Promise<CommandResult> {
  if (!team.hasAccess) throw notAllowed('The round is not running.');
  switch (command) {
    case 'brief':
      return textResult(`${team.summary?.briefing ?? ''}\n\n${whatCostsPoints(event.record.hintCosts)}`);
    case 'verify': {
      const report = await requestVerify(event, team, print);
      const [{ status }, shown] = [report, shownChecks(report)];
      return textResult(
        `${shown.map((check) => `  ${marks[check.status]}  ${check.title}${check.kind === 'guard' && check.status === 'pass' ? '' : `: ${check.evidence}`}\n`).join('')}\n${event.kind.stage.isJudged ? `${status}: ${conclusionOf(report)}` : event.kind.remarkOn?.(report)}`,
        exitFor(report),
      );
    }
    case 'hint': {
      const { stage, cost, text } = await requestHint(event, team, {
        agreed: rest.some((word) => ['--yes', '-y'].includes(word)) ? Infinity : undefined,
      });
      return textResult(text ?? `Hint ${stage} of ${stages} costs ${cost} points. To buy it: hint --yes`);
    }
    case 'node':
      return { text: '', status: await runOnNode(parseNodeArguments(rest)) };
    case 'reset':
      throw notAllowed('At a game day, only the facilitator can reset a drill.', 'Ask them.');
    case 'debrief':
      throw notAllowed('At a game day, the debrief is a link on your page, once the round is solved or over.');
    default:
      throw notAllowed(`In this terminal, the faultdrill commands are ${terminalCommands.join(', ')}.`);
  }
}
