import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { GameDay } from '../event/game-day.ts';
import type { Team } from '../team/team.ts';

export const rateLimits = { seconds: 10, requests: 1000, actions: 60 };

/** The sender of an authenticated request. Every path has the form `/ROLE/TOKEN/SUBPATH`. */
export interface Caller {
  role: string;
  token: string;
  team?: Team;
  /** The path after the token, including the query. */
  subpath: string;
  /** This server's URL as the client sees it. */
  baseUrl: string;
}

export interface Rejection {
  status: 401 | 403 | 429;
  message: string;
}

export type Authenticate = (request: Pick<IncomingMessage, 'url' | 'method' | 'headers'>) => Caller | Rejection;

const hash = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Returns the function that checks the token, the origin and the rate limit of every request and every socket. */
export function createAuthenticator(event: GameDay, scheme: string, publicUrl?: string): Authenticate {
  const counts = new Map<string, number>();
  setInterval(() => counts.clear(), rateLimits.seconds * 1000).unref();

  return ({ url = '', method, headers }) => {
    const [, role = '', token = '', subpath = ''] =
      /^\/(team|facilitator|scoreboard)\/([\w-]+)(\/.*|\?.*)?$/.exec(url) ?? [];
    const given = hash(token);
    const matches = (known: string) => timingSafeEqual(hash(known), given);
    const team = role === 'team' ? event.teams.find(({ record }) => matches(record.token)) : undefined;
    if (!team && !((role === 'facilitator' || role === 'scoreboard') && matches(event.state.tokens[role])))
      return { status: 401, message: 'This link is wrong or has been replaced. Ask your facilitator for your link.' };

    const ownOrigin = `${scheme}://${headers.host}`;
    if (headers.origin !== undefined && ![ownOrigin, publicUrl && new URL(publicUrl).origin].includes(headers.origin))
      return {
        status: 403,
        message: 'This request came from another site. If the server is behind a proxy, start it with --public-url.',
      };

    const kind = method === 'GET' || subpath.startsWith('/kube/') ? 'requests' : 'actions';
    const count = (counts.get(token + kind) ?? 0) + 1;
    counts.set(token + kind, count);
    if (count > rateLimits[kind])
      return { status: 429, message: `Too many requests. Wait ${rateLimits.seconds} seconds.` };
    return { role, token, team, subpath, baseUrl: publicUrl ?? ownOrigin };
  };
}
