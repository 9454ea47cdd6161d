// The actions that a team can take both on its page and in its terminal.
import type { Report } from '../../drill/store/verdict.ts';
import type { DueHint } from '../../drill/verify/hint.ts';
import type { Announce } from '../../drill/verify/observe.ts';
import { notAllowed } from '../not-allowed.ts';
import type { CurrentRound } from './current-round.ts';
import type { Team } from './team.ts';

function requireRunning(event: CurrentRound): void {
  if (!event.isRunning) throw notAllowed('The round is not running.');
}

export async function requestVerify(event: CurrentRound, team: Team, print?: Announce): Promise<Report> {
  requireRunning(event);
  return team.verify(print);
}

export interface HintOffer {
  stage: number;
  cost: number;
  /** How many hints the team had when this one was offered. */
  taken: number;
  /** Set only if the hint has been bought, now or earlier, or if there is nothing to buy. */
  text?: string;
}

/** Buys the next hint if `agreed` covers its cost and no teammate has bought a hint since the offer. Otherwise it only offers it. */
export async function requestHint(
  event: CurrentRound,
  team: Team,
  { agreed = -1, taken: takenAtOffer }: { agreed?: number; taken?: number },
): Promise<HintOffer> {
  requireRunning(event);
  const { hintCosts } = event.record;
  const costOf = ({ isNew, stage }: DueHint) => (isNew ? (hintCosts[stage - 1] ?? 0) : 0);
  const hint = await team.hint((due, taken) =>
    due.isNew && (agreed < costOf(due) || (takenAtOffer ?? taken) !== taken) ? undefined : costOf(due),
  );
  return { stage: hint.stage, cost: costOf(hint), taken: hint.taken, text: hint.isGiven ? hint.text : undefined };
}
