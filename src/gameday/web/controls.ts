import { z } from 'zod';
import type { GameDay } from '../event/game-day.ts';
import { newToken } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
import type { Team } from '../team/team.ts';

export const messageLimits = { length: 1000, count: 1000 };

/** Teams are counted from 0, in the order of the file. */
const team = z.int().min(0);

export const controlSchema = z.discriminatedUnion('action', [
  z.object({ action: z.enum(['start', 'pause', 'end', 'next', 'finish']) }),
  z.object({ action: z.literal('extend'), minutes: z.number().positive().max(240) }),
  z.object({
    action: z.literal('message'),
    text: z.string().trim().min(1).max(messageLimits.length),
    team: team.optional(),
  }),
  z.object({ action: z.enum(['hint', 'reset']), team }),
  z.object({ action: z.literal('fault'), team, fault: z.string() }),
  z.object({ action: z.literal('reissue'), link: z.union([team, z.enum(['facilitator', 'scoreboard'])]) }),
]);

export type Control = z.infer<typeof controlSchema>;

/** Carries out a facilitator's request. `disconnect` closes every connection that was opened with a token. */
export async function applyControl(
  event: GameDay,
  control: Control,
  disconnect: (token: string) => void,
): Promise<void> {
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
    case 'message':
      if (control.team !== undefined) teamAt(control.team);
      state.messages = [...state.messages, { text: control.text, team: control.team, round: event.round }].slice(
        -messageLimits.count,
      );
      return;
    case 'hint':
      return playingTeamAt(control.team).takeHint(await teamAt(control.team).dueHint(), 0);
    case 'reset':
      return event.reset(teamAt(control.team));
    case 'fault':
      return playingTeamAt(control.team).addFault(control.fault);
    case 'reissue':
      if (typeof control.link === 'string') state.tokens[control.link] = newToken();
      else {
        const { record } = teamAt(control.link);
        disconnect(record.token);
        record.token = newToken();
      }
      return;
    default:
      return event[control.action]();
  }
}
