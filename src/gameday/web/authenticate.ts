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

/** A page saves these texts while players type, so they count as reads. */
const draftRoutes = ['/diagnosis', '/break/text'];

const wrongLink = 'This link is wrong or has been replaced. Ask your facilitator for your link.';
const oldKubeconfig = "This kubeconfig has ended with its round or its link. Download a new one from your team's page.";

/** Over plain HTTP, kubectl sends no token, but it does send a user to impersonate. This begins the name of that user. */
export const tokenUserPrefix = 'faultdrill-token:';

/** `kubectl proxy` drops the path of the server's URL, and with it the token. So a kubeconfig puts it in a header too. */
function pathFromHeaders(url: string, headers: IncomingMessage['headers']): string[] {
  const user = String(headers['impersonate-user']);
  const token = user.startsWith(tokenUserPrefix)
    ? user.slice(tokenUserPrefix.length)
    : /^Bearer ([\w-]+)$/.exec(headers.authorization ?? '')?.[1];
  return token && url.startsWith('/') ? ['', 'team', token, `/kube${url}`] : [];
}

const hash = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Returns the function that checks the token, the origin and the rate limit of every request and every socket. */
export function createAuthenticator(event: GameDay, scheme: string, publicUrl?: string): Authenticate {
  const counts = new Map<string, number>();
  setInterval(() => counts.clear(), rateLimits.seconds * 1000).unref();

  return ({ url = '', method, headers }) => {
    const [, role = '', token = '', subpath = ''] =
      /^\/(team|facilitator|scoreboard)\/([\w-]+)(\/.*|\?.*)?$/.exec(url) ?? pathFromHeaders(url, headers);
    const given = hash(token);
    const matches = (known?: string) => known !== undefined && timingSafeEqual(hash(known), given);
    const isForCluster = subpath.startsWith('/kube/');
    const team =
      role === 'team'
        ? event.teams.find(({ record }) => matches(record.token) || (isForCluster && matches(record.kubeToken)))
        : undefined;
    if (!team && !((role === 'facilitator' || role === 'scoreboard') && matches(event.state.tokens[role])))
      return { status: 401, message: isForCluster ? oldKubeconfig : wrongLink };

    const ownOrigin = `${scheme}://${headers.host}`;
    if (headers.origin !== undefined && ![ownOrigin, publicUrl && new URL(publicUrl).origin].includes(headers.origin))
      return {
        status: 403,
        message: 'This request came from another site. If the server is behind a proxy, start it with --public-url.',
      };

    const kind = method === 'GET' || isForCluster || draftRoutes.includes(subpath) ? 'requests' : 'actions';
    const count = (counts.get(token + kind) ?? 0) + 1;
    counts.set(token + kind, count);
    if (count > rateLimits[kind])
      return { status: 429, message: `Too many requests. Wait ${rateLimits.seconds} seconds.` };
    return { role, token, team, subpath, baseUrl: publicUrl ?? ownOrigin };
  };
}
