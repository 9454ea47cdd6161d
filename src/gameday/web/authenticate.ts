import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { GameDay } from '../event/game-day.ts';
import type { Team } from '../team/team.ts';

export const rateLimits = { seconds: 10, requests: 1000, actions: 60 };

/** Who a request is from, and what follows the token in its path. */
export interface Pass {
  role: string;
  token: string;
  team?: Team;
  rest: string;
  /** This server's address, as the visitor knows it. */
  base: string;
}

export interface Turned {
  status: 401 | 403 | 429;
  message: string;
}

const hash = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The one check that every request and every socket goes through. */
export function doorTo(
  event: GameDay,
  scheme: string,
  publicUrl?: string,
): (request: IncomingMessage) => Pass | Turned {
  const counts = new Map<string, number>();
  setInterval(() => counts.clear(), rateLimits.seconds * 1000).unref();

  return ({ url = '', method, headers }) => {
    const [, role = '', token = '', rest = ''] =
      /^\/(team|facilitator|scoreboard)\/([\w-]+)(\/.*|\?.*)?$/.exec(url) ?? [];
    const given = hash(token);
    const fits = (known: string) => timingSafeEqual(hash(known), given);
    const team = role === 'team' ? event.teams.find(({ record }) => fits(record.token)) : undefined;
    if (!team && !((role === 'facilitator' || role === 'scoreboard') && fits(event.state.tokens[role])))
      return { status: 401, message: 'This link does not work, or no longer does. Ask your facilitator for yours.' };

    const direct = `${scheme}://${headers.host}`;
    if (headers.origin !== undefined && ![direct, publicUrl && new URL(publicUrl).origin].includes(headers.origin))
      return {
        status: 403,
        message: 'That request came from another site. Behind a proxy, give the server --public-url.',
      };

    const kind = method === 'GET' || rest.startsWith('/kube/') ? 'requests' : 'actions';
    const count = (counts.get(token + kind) ?? 0) + 1;
    counts.set(token + kind, count);
    if (count > rateLimits[kind])
      return { status: 429, message: `Too many requests. Wait ${rateLimits.seconds} seconds.` };
    return { role, token, team, rest, base: publicUrl ?? direct };
  };
}
