import { z } from 'zod';
import { leastMinutes } from '../event/file.ts';
import type { GameDay } from '../event/game-day.ts';
import { newToken } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
import type { Team } from '../team/team.ts';

export const messageLimits = { length: 1000, count: 1000 };

/** Teams are counted from 0, in the order of the file. */
const team = z.int().min(0);

export const controlSchema = z.discriminatedUnion('action', [
  z.object({ action: z.enum(['start', 'pause', 'end', 'skip', 'next', 'finish']) }),
  z.object({
    action: z.literal('extend'),
    minutes: z
      .number()
      .min(leastMinutes, `Add at least ${leastMinutes * 60} seconds.`)
      .max(240, 'Add at most 240 minutes at a time.'),
  }),
  z.object({
    action: z.literal('message'),
    text: z
      .string()
      .trim()
      .min(1, 'The message is empty. Type something first.')
      .max(messageLimits.length, `A message may have at most ${messageLimits.length} characters.`),
    team: team.optional(),
  }),
  // `taken` is how many hints the team had when the facilitator was shown this one.
  z.object({ action: z.literal('hint'), team, taken: z.int().optional() }),
  z.object({ action: z.literal('reset'), team }),
  z.object({ action: z.literal('fault'), team, fault: z.string() }),
  z.object({ action: z.literal('reissue'), link: z.union([team, z.enum(['facilitator', 'scoreboard'])]) }),
]);

export type Control = z.infer<typeof controlSchema>;

/** Carries out a facilitator's request. */
export async function applyControl(event: GameDay, control: Control): Promise<void> {
  const { state } = event;
  const teamAt = (index: number): Team => {
    const found = event.teams[index];
    if (!found) throw notAllowed('There is no such team.');
    return found;
  };
  const playingTeamAt = (index: number): Team => {
    if (!['running', 'paused'].includes(state.phase)) throw notAllowed('The round is not running.');
    return teamAt(index);
  };
  switch (control.action) {
    case 'extend':
      return event.extend(control.minutes);
    case 'message': {
      if (control.team !== undefined) teamAt(control.team);
      const message = {
        text: control.text,
        team: control.team,
        round: event.round,
        staysForNext: event.isOver || undefined,
      };
      state.messages = [...state.messages, message].slice(-messageLimits.count);
      return;
    }
    case 'hint': {
      const receiver = playingTeamAt(control.team);
      const { isGiven } = await receiver.hint((_hint, taken) => ((control.taken ?? taken) === taken ? 0 : undefined));
      if (isGiven) return;
      throw notAllowed(`${receiver.record.name} has got another hint since you were shown this one.`, 'Ask again.');
    }
    case 'reset':
      return event.reset(teamAt(control.team));
    case 'fault':
      return playingTeamAt(control.team).addFault(control.fault);
    case 'reissue':
      if (typeof control.link === 'string') state.tokens[control.link] = newToken();
      else {
        teamAt(control.link).record.token = newToken();
        await teamAt(control.link).endAccess();
      }
      return;
    default:
      return event[control.action]();
  }
}
