// A real GameDay and a real server, with stand-ins for the drills and for the disk.

import { once } from 'node:events';
import { request } from 'node:http';
import { onTestFinished, vi } from 'vitest';
import { findHome } from '../../src/cluster/home.ts';
import * as start from '../../src/drill/lifecycle/start.ts';
import * as stop from '../../src/drill/lifecycle/stop.ts';
import { drillRound } from '../../src/gameday/event/drill-round.ts';
import { GameDay } from '../../src/gameday/event/game-day.ts';
import { loadState, stateFor, teamDirectory } from '../../src/gameday/event/state.ts';
import { Team } from '../../src/gameday/team/team.ts';
import { applyControl } from '../../src/gameday/web/controls.ts';
import { serve } from '../../src/gameday/web/server.ts';
import { linksOf } from '../../src/gameday/web/views.ts';
import { silent } from '../../src/util/progress.ts';
import * as stored from '../../src/util/stored.ts';
import { scratch } from '../support/cli.ts';

export const round = (scenario, minutes = 10) => ({ scenario, minutes, hintCosts: [10, 10, 10, 30] });
export const file = { name: 'Day', teams: ['Red', 'Blue'], rounds: [round('first'), round('second', 20)] };

/** A drill whose traffic always flows. */
export const fakeDrill = () => ({ plan: { checks: [], faults: [] }, context: { namespace: 'shop' } });

const home = findHome({ FAULTDRILL_HOME: scratch(), FAULTDRILL_CACHE: scratch() });

/** Replaces everything that needs a cluster, and keeps `event.json` in memory. It returns the mocks. */
export function mockDrills() {
  const records = new Map();
  vi.spyOn(stored, 'writeRecord').mockImplementation(async (path, record) => {
    records.set(path, JSON.stringify(record));
  });
  vi.spyOn(stored, 'readRecord').mockImplementation((path) => JSON.parse(records.get(path) ?? 'null') ?? undefined);
  vi.spyOn(Team.prototype, 'monitor').mockResolvedValue();
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  return {
    startDrill: vi.spyOn(start, 'startDrill').mockImplementation(async () => fakeDrill()),
    endDrill: vi.spyOn(stop, 'endDrill').mockResolvedValue(),
    tearDown: vi.spyOn(stop, 'tearDown').mockResolvedValue(),
    reconnect: vi.spyOn(Team.prototype, 'reconnect').mockResolvedValue(undefined),
    logClock: vi.spyOn(Team.prototype, 'logClock'),
  };
}

export const savedState = () => loadState(home.state);

/** An event that has not been loaded yet. With `earlier`, it resumes from that state. */
export function createEvent(eventFile = file, earlier = undefined) {
  const state = stateFor(eventFile, earlier);
  return new GameDay(state, {
    folder: home.state,
    specs: state.rounds.map(({ scenario, drawnSeed }) => ({
      scenario: { id: scenario, title: `Title of ${scenario}` },
      choice: { scenario, seed: drawnSeed },
      addableFaults: () => [],
      createKind: drillRound,
    })),
    drillOptions: state.teams.map((_team, index) => ({ directory: teamDirectory(home, 'test', index) })),
    concurrency: 2,
    progress: silent,
  });
}

export async function loadEvent(...args) {
  const event = createEvent(...args);
  await event.load();
  return event;
}

/** Advances the fake clock. With no argument, it only lets pending set-ups finish. */
export const wait = (seconds = 0) => vi.advanceTimersByTimeAsync(seconds * 1000);

/** Sends each control in turn. A string is a control that has only an action. */
export async function apply(event, ...controls) {
  for (const control of controls) {
    await applyControl(event, typeof control === 'string' ? { action: control } : control);
    await wait();
  }
}

/** Stops the event's timers without saving, as a killed process would, and waits with no server. */
export async function kill(secondsDown = 0) {
  vi.clearAllTimers();
  await wait(secondsDown);
}

/** Closes a server and all its connections when the test ends. */
export function closeAfterTest(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
}

/** Serves an event on loopback. Its round is running. Only `setInterval` is fake, so that sockets work. */
export async function serveEvent(address = {}) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  mockDrills();
  const event = await loadEvent();
  event.start();
  const { server, port } = await serve(event, { host: '127.0.0.1', port: 0, ...address });
  closeAfterTest(server);
  const origin = `http://127.0.0.1:${port}`;
  return { event, origin, links: linksOf(event, origin) };
}

/** Starts a request. Unlike `fetch`, it sends the path exactly as written, and allows every header. */
export function open(url, options = {}) {
  const [, origin, path] = /^(\w+:\/\/[^/]+)(.*)$/.exec(url);
  return request(origin, { path, agent: false, ...options }).on('error', () => {});
}

export const responseTo = async (url, { body, ...options } = {}) =>
  (await once(open(url, options).end(body), 'response'))[0];

export const statusOf = async (url, options) => (await responseTo(url, options)).resume().statusCode;
