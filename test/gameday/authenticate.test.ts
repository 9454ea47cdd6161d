import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { createAuthenticator } from '../../src/gameday/web/authenticate.ts';
import { control, post } from '../support/gameday.ts';
import { createEvent, savedState, serveEvent, statusOf } from './support.ts';

const roles = ['team', 'facilitator', 'scoreboard'];
const linkOf = (links, role) => (role === 'team' ? links.teams[0].url : links[role]);
const tokenOf = (link) => link.split('/').at(-2);
const elsewhere = 'http://elsewhere.test';

const assets = ['', 'state', 'pages.js', 'pages.css', 'xterm.css'];
const routes = {
  team: [
    ...assets,
    'kubeconfig',
    'debrief/1',
    'kube/version',
    'POST verify',
    'POST hint',
    'POST diagnosis',
    'POST shell',
    'POST break/text',
    'POST break/fault',
    'POST break/hand-in',
  ],
  facilitator: [
    ...assets,
    'debrief/0/1',
    'results',
    'results.html',
    'results.csv',
    'POST control',
    'hint/0',
    'POST scenario/0/1',
  ],
  scoreboard: assets,
};
const statusOfRoute = (link, route, headers = {}) =>
  statusOf(link + route.replace('POST ', ''), { method: route.startsWith('POST') ? 'POST' : 'GET', headers });
const statusOfUpgrade = (url, headers = {}) =>
  statusOf(url, { headers: { connection: 'Upgrade', upgrade: 'websocket', ...headers } });

describe('tokens', () => {
  test("each link opens its own role's page", async () => {
    const { links } = await serveEvent();
    const urls = [...links.teams.map(({ url }) => url), links.facilitator, links.scoreboard];
    const [red, blue, facilitator, scoreboard] = await Promise.all(
      urls.map(async (url) => (await fetch(`${url}state`)).json()),
    );
    expect([red.team.name, blue.team.name, facilitator.links]).toEqual(['Red', 'Blue', links]);
    for (const url of urls) {
      expect(JSON.stringify([red, blue, scoreboard])).not.toContain(tokenOf(url));
      expect(await (await fetch(url)).text()).toMatch(/^<!doctype html>\n.*<script type="module" src="pages.js">/s);
    }
  });

  test.each(roles)("every %s route rejects no token, a wrong token and another role's token", async (role) => {
    const { links, origin } = await serveEvent();
    const others = roles.filter((each) => each !== role).map((each) => tokenOf(linkOf(links, each)));
    for (const route of routes[role]) {
      for (const token of ['', 'x'.repeat(32), ...others])
        expect(await statusOfRoute(`${origin}/${role}/${token}/`, route), route).toBe(401);
      expect(await statusOfRoute(linkOf(links, role), route), route).not.toBeOneOf([401, 403, 404]);
    }
  });

  test.each(roles)("a %s link has none of the other roles' routes", async (role) => {
    const { links } = await serveEvent();
    const foreign = Object.values(routes)
      .flat()
      .filter((route) => !routes[role].includes(route));
    for (const route of foreign) expect(await statusOfRoute(linkOf(links, role), route), route).toBe(404);
  });

  test("a kubeconfig's token reaches only the cluster, and only until the round ends", async () => {
    const { event, links } = await serveEvent();
    const { server } = (await (await fetch(`${links.teams[0].url}kubeconfig`)).json()).clusters[0].cluster;
    const statuses = () =>
      Promise.all([`${server}/version`, server.replace(/kube$/, 'state')].map((url) => statusOf(url)));
    expect(await statuses()).toEqual([503, 401]);
    event.end();
    expect(await statuses()).toEqual([401, 401]);
  });

  test('an upgrade needs the token of a team', async () => {
    const { links, origin } = await serveEvent();
    for (const route of ['terminal?id=1&columns=80&rows=24', 'kube/exec']) {
      expect(await statusOfUpgrade(`${origin}/team/${'x'.repeat(32)}/${route}`)).toBe(401);
      expect(await statusOfUpgrade(`${origin}/team/${tokenOf(links.facilitator)}/${route}`)).toBe(401);
      expect(await statusOfUpgrade(links.facilitator + route)).toBe(403);
      expect(await statusOfUpgrade(links.scoreboard + route)).toBe(403);
    }
    expect(await statusOfUpgrade(`${links.teams[0].url}state`)).toBe(403);
  });

  test('a token with any character changed, added or removed is rejected', () => {
    const event = createEvent();
    const authenticate = createAuthenticator(event, 'http');
    const tokens = { ...event.state.tokens, team: event.state.teams[0].token };
    const edit = fc.tuple(fc.nat(32), fc.nat(2), fc.stringMatching(/^[\w-]{0,2}$/));
    fc.assert(
      fc.property(fc.constantFrom(...roles), edit, (role, [at, removed, added]) => {
        const token = [...tokens[role]].toSpliced(at, removed, added).join('');
        const result = authenticate({ url: `/${role}/${token}/state`, method: 'GET', headers: {} });
        expect(result).toMatchObject(token === tokens[role] ? { role, subpath: '/state' } : { status: 401 });
      }),
    );
  });
});

test('dot segments never lead from one role to the routes of another', async () => {
  const { links } = await serveEvent();
  const dots = fc.constantFrom('..', '%2e%2e', '%2E.', '.%2e');
  const slash = fc.constantFrom('/', '\\', '/./');
  const own = fc.constantFrom(links.teams[0].url, links.scoreboard);
  await fc.assert(
    fc.asyncProperty(own, dots, slash, dots, slash, fc.boolean(), async (link, a, b, c, d, keepsToken) => {
      const path = `${a}${b}${c}${d}facilitator/${keepsToken ? tokenOf(link) : 'x'}/state`;
      expect(await statusOf(link + path), path).toBeOneOf([400, 401]);
    }),
  );
});

describe('the Origin header', () => {
  test.each(roles)('of another site is rejected on every %s route', async (role) => {
    const { links } = await serveEvent();
    for (const route of routes[role])
      expect(await statusOfRoute(linkOf(links, role), route, { origin: elsewhere }), route).toBe(403);
  });

  test("must match the server's scheme, host and port exactly", async () => {
    const { links, origin } = await serveEvent();
    const statusFrom = (from) => statusOfRoute(links.scoreboard, 'state', { origin: from });
    expect(await statusFrom(origin)).toBe(200);
    for (const other of [origin.replace('http', 'https'), `${origin}0`, 'http://127.0.0.1', 'null', ''])
      expect(await statusFrom(other), other).toBe(403);
  });

  test('of another site is rejected on a socket', async () => {
    const { links, origin } = await serveEvent();
    const url = `${links.teams[0].url}kube/exec`;
    // 503 means that the request was accepted, and that the team has no cluster in this test.
    expect([await statusOfUpgrade(url, { origin: elsewhere }), await statusOfUpgrade(url, { origin })]).toEqual([
      403, 503,
    ]);
  });

  test('may be that of --public-url, which kubeconfigs then use', async () => {
    const { event, links } = await serveEvent({ publicUrl: 'https://gameday.test/day' });
    const [{ url }] = links.teams;
    expect(await statusOfRoute(url, 'state', { origin: 'https://gameday.test' })).toBe(200);
    expect(await statusOfRoute(url, 'state', { origin: elsewhere })).toBe(403);
    const { clusters } = await (await fetch(`${url}kubeconfig`)).json();
    expect(clusters[0].cluster.server).toBe(`https://gameday.test/day/team/${event.state.teams[0].kubeToken}/kube`);
  });
});

describe('limits', () => {
  test('a link may take 60 actions in 10 seconds, which affects neither its reads nor other links', async () => {
    const { links } = await serveEvent();
    const [red, blue] = links.teams.map(({ url }) => url);
    // 409 means that the request was accepted, and that the team has no drill to verify in this test.
    const act = (url) => statusOf(`${url}verify`, { method: 'POST' });
    const statuses = [];
    for (let count = 0; count < 61; count += 1) statuses.push(await act(red));
    expect(statuses).toEqual([...Array(60).fill(409), 429]);
    expect([await statusOf(`${red}state`), await act(blue)]).toEqual([200, 409]);
    await vi.advanceTimersByTimeAsync(9999);
    expect(await act(red)).toBe(429);
    await vi.advanceTimersByTimeAsync(1);
    expect(await act(red)).toBe(409);
  });

  test("a link may read 1,000 times, and kubectl's writes count as reads", () => {
    const event = createEvent();
    const authenticate = createAuthenticator(event, 'http');
    const send = (method, route, headers = {}) =>
      authenticate({ url: `/team/${event.state.teams[0].token}/${route}`, method, headers }).status ?? 'accepted';
    // Another site cannot use up the link's limit.
    for (let count = 0; count < 1000; count += 1) send('GET', 'state', { origin: elsewhere });
    const results = Array.from({ length: 500 }, () => [send('GET', 'state'), send('PATCH', 'kube/api')]).flat();
    expect(new Set(results)).toEqual(new Set(['accepted']));
    expect([send('GET', 'state'), send('PATCH', 'kube/api'), send('POST', 'verify')]).toEqual([429, 429, 'accepted']);
  });

  test.each([
    [JSON.stringify({ text: 'x'.repeat(140_000) }), 413],
    ['{"text":7}', 400],
    ['{"text":', 400],
  ])('a body that is too large or malformed is rejected (%#)', async (body, status) => {
    const { links } = await serveEvent();
    expect(await statusOf(`${links.teams[0].url}diagnosis`, { method: 'POST', body })).toBe(status);
  });
});

describe('reissuing', () => {
  const allOf = ({ teams, facilitator, scoreboard }) => [...teams.map(({ url }) => url), facilitator, scoreboard];
  const statusesOf = (links) => Promise.all(allOf(links).map((url) => statusOf(`${url}state`)));

  test.each([
    [0, [401, 200, 200, 200]],
    [1, [200, 401, 200, 200]],
    ['facilitator', [200, 200, 401, 200]],
    ['scoreboard', [200, 200, 200, 401]],
  ])('link %s replaces only that link, and saves the new token', async (link, oldStatuses) => {
    const { links } = await serveEvent();
    const newLinks = await control(links, { action: 'reissue', link });
    expect([await statusesOf(links), await statusesOf(newLinks)]).toEqual([oldStatuses, [200, 200, 200, 200]]);
    const { teams, tokens } = savedState();
    expect([...teams.map(({ token }) => token), tokens.facilitator, tokens.scoreboard]).toEqual(
      allOf(newLinks).map(tokenOf),
    );
  });

  test('the link of a team that does not exist is rejected', async () => {
    const { links } = await serveEvent();
    expect((await post(`${links.facilitator}control`, { action: 'reissue', link: 2 })).status).toBe(409);
    expect(await statusesOf(links)).toEqual([200, 200, 200, 200]);
  });
});
