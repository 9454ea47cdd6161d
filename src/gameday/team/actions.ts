// What a team can do, whether from its page or from its terminal.
import type { Report } from '../../drill/store/verdict.ts';
import type { GameDay } from '../event/game-day.ts';
import { refusal, type Team } from './team.ts';

function whileRunning(event: GameDay): void {
  if (!event.isRunning) throw refusal('The round is not running.');
}

export async function verifyFor(event: GameDay, team: Team): Promise<Report> {
  whileRunning(event);
  return team.verify();
}

export interface Offer {
  stage: number;
  cost: number;
  /** How many hints the team had when this was offered. */
  taken: number;
  /** Only once it is bought, or if it is free because it has been given before. */
  text?: string;
}

/** Gives the next hint if `agreed` covers its cost and no teammate has bought one since the offer. Otherwise it makes an offer. */
export async function hintFor(
  event: GameDay,
  team: Team,
  { agreed = -1, taken: then }: { agreed?: number; taken?: number },
): Promise<Offer> {
  whileRunning(event);
  const hint = await team.dueHint();
  const cost = hint.isNew ? (event.rules.hintCosts[hint.stage - 1] ?? 0) : 0;
  const taken = team.summaries[event.round]?.hints.length ?? 0;
  if (hint.isNew && (agreed < cost || (then ?? taken) !== taken)) return { stage: hint.stage, cost, taken };
  team.takeHint(hint, cost);
  return { stage: hint.stage, cost, taken, text: hint.text };
}
