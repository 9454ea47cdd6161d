import fc from 'fast-check';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { facilitatorView, scoreboardView, standings, teamView } from '../../src/gameday/web/views.ts';
import { exit } from '../../src/util/problem.ts';
import {
  apply,
  createEvent,
  fakeDrill,
  file,
  kill,
  loadEvent,
  mockDrills,
  round,
  savedState,
  wait,
} from './support.ts';

let drills;
beforeEach(() => {
  vi.useFakeTimers();
  drills = mockDrills();
});

const startedScenarios = () => drills.startDrill.mock.calls.map(([, { scenario }]) => scenario.id);
const readiness = (event) => facilitatorView(event, '').teams.map((team) => team.readiness);

/** Makes the next drill's set-up wait until the returned function is called. */
function holdNextSetUp() {
  let release;
  const drill = new Promise((resolve) => (release = () => resolve(fakeDrill())));
  drills.startDrill.mockReturnValueOnce(drill);
  return release;
}

describe('phases', () => {
  const controls = {
    start: 'start',
    pause: 'pause',
    extend: { action: 'extend', minutes: 1 },
    reset: { action: 'reset', team: 0 },
    end: 'end',
    next: 'next',
    finish: 'finish',
  };
  /** The phase that each allowed control leads to. Any other control is rejected. */
  const transitions = {
    ready: { start: 'running', extend: 'ready', reset: 'ready', end: 'ended', finish: 'finished' },
    running: { pause: 'paused', extend: 'running', reset: 'running', end: 'ended', next: 'ready', finish: 'finished' },
    paused: { start: 'running', extend: 'paused', reset: 'paused', end: 'ended', next: 'ready', finish: 'finished' },
    ended: { next: 'ready', finish: 'finished' },
    finished: {},
  };
  const pathTo = { ready: [], running: ['start'], paused: ['start', 'pause'], ended: ['end'], finished: ['finish'] };
  async function eventIn(phase) {
    const event = await loadEvent();
    await apply(event, ...pathTo[phase]);
    return event;
  }

  test.each(Object.keys(transitions))('a %s round allows only its own controls', async (phase) => {
    const allowed = {};
    for (const [name, control] of Object.entries(controls)) {
      const event = await eventIn(phase);
      const before = structuredClone(event.state);
      const error = await apply(event, control).catch((thrown) => thrown);
      if (!error) allowed[name] = event.state.phase;
      else expect([error.status, event.state], name).toEqual([exit.usage, before]);
    }
    expect(allowed).toEqual(transitions[phase]);
  });

  test('any sequence of controls follows those transitions, and starts each round once', async () => {
    const names = fc.constantFrom('start', 'start', 'next', 'next', ...Object.keys(controls));
    await fc.assert(
      fc.asyncProperty(fc.array(names, { maxLength: 12 }), async (sequence) => {
        await kill();
        drills.startDrill.mockClear();
        const event = await loadEvent();
        const model = { phase: 'ready', round: 0 };
        let setUps = 2;
        for (const name of sequence) {
          await apply(event, controls[name]).catch(() => {});
          const phase = transitions[model.phase][name];
          if (phase && name === 'next' && model.round === 1) model.phase = 'finished';
          else if (phase) {
            model.phase = phase;
            if (name === 'next') model.round += 1;
            setUps += { next: 2, reset: 1 }[name] ?? 0;
          }
          expect(event.state).toMatchObject(model);
        }
        expect(drills.startDrill).toHaveBeenCalledTimes(setUps);
      }),
    );
  });

  test.each([
    ['ready', false],
    ['running', true],
    ['paused', false],
    ['ended', true],
    ['finished', false],
  ])('in a %s round, cluster access is %s', async (phase, isAllowed) => {
    expect((await eventIn(phase)).allowsClusterAccess).toBe(isAllowed);
  });

  test.each(['ready', 'ended', 'finished'])('a %s round takes no free hint and no added fault', async (phase) => {
    const event = await eventIn(phase);
    for (const action of ['hint', 'fault'])
      await expect(apply(event, { action, team: 0, fault: 'any' })).rejects.toThrow('The round is not running.');
  });

  test('only the facilitator sees the title before the round starts', async () => {
    const event = await loadEvent();
    const titles = () =>
      [teamView(event, event.teams[0]), scoreboardView(event), facilitatorView(event, '')].map(({ title }) => title);
    expect(titles()).toEqual([null, null, 'Title of first']);
    await apply(event, 'start');
    expect(titles()).toEqual(Array(3).fill('Title of first'));
  });
});

describe('setting teams up', () => {
  test('a round cannot start until one team is ready', async () => {
    drills.startDrill.mockRejectedValueOnce(new Error('No disk.')).mockRejectedValueOnce(new Error('No disk.'));
    const event = await loadEvent();
    expect(event.teams.map(({ problem }) => problem)).toEqual(['No disk.', 'No disk.']);
    await expect(apply(event, 'start')).rejects.toThrow('No team is ready yet.');
    await apply(event, { action: 'reset', team: 1 }, 'start');
    expect([event.state.phase, readiness(event)]).toEqual(['running', ['failed', 'ready']]);
  });

  test('a team cannot be reset while it is being reset, but another team can', async () => {
    const event = await loadEvent();
    holdNextSetUp();
    await apply(event, { action: 'reset', team: 0 }, { action: 'reset', team: 1 });
    await expect(apply(event, { action: 'reset', team: 0 })).rejects.toThrow('Red is already being changed');
    await expect(apply(event, { action: 'reset', team: 2 })).rejects.toThrow('no such team');
    expect(readiness(event)).toEqual(['preparing', 'ready']);
  });

  test('only two teams are set up at a time', async () => {
    const [release] = [holdNextSetUp(), holdNextSetUp()];
    void createEvent({ ...file, teams: ['A', 'B', 'C'] }).load();
    await wait();
    expect(drills.startDrill).toHaveBeenCalledTimes(2);
    release();
    await wait();
    expect(drills.startDrill).toHaveBeenCalledTimes(3);
  });
});

describe('next and finish', () => {
  test("next ends every drill, and starts the next round's with a new clock and no messages", async () => {
    const event = await loadEvent();
    await apply(event, 'start', { action: 'extend', minutes: 5 }, { action: 'message', text: 'Hello' });
    await wait(30);
    await apply(event, 'next');
    expect(drills.endDrill).toHaveBeenCalledTimes(2);
    expect(startedScenarios()).toEqual(['first', 'first', 'second', 'second']);
    expect(teamView(event, event.teams[0])).toMatchObject({
      round: 2,
      phase: 'ready',
      elapsed: 0,
      seconds: 1200,
      messages: [],
    });
  });

  test.each([[['start', 'next', 'start', 'next']], [['start', 'finish']]])(
    "%j finishes the event, and removes every team's drill",
    async (controls) => {
      const event = await loadEvent();
      await apply(event, ...controls);
      expect(savedState().phase).toBe('finished');
      expect(drills.tearDown.mock.calls.map(([, directories]) => directories.map(({ name }) => name))).toEqual([
        ['team-test-1', 'team-test-2'],
      ]);
    },
  );
});

describe('resuming', () => {
  async function savedInSecondRound() {
    const event = await loadEvent({ ...file, rounds: [...file.rounds, round('third')] });
    await apply(event, 'start', 'next', { action: 'extend', minutes: 5 }, 'start');
    await event.save();
    await kill();
    drills.startDrill.mockClear();
    return savedState();
  }

  test('keeps the links, seeds and added time, and takes a new name and new later rounds from the file', async () => {
    const earlier = await savedInSecondRound();
    const edited = { ...file, name: 'Renamed', rounds: [...file.rounds, round('other', 7), round('last')] };
    const event = await loadEvent(edited, structuredClone(earlier));
    expect(event.state).toMatchObject({
      name: 'Renamed',
      phase: 'running',
      tokens: earlier.tokens,
      teams: earlier.teams.map(({ token }) => ({ token })),
      rounds: [...earlier.rounds.slice(0, 2), round('other', 7), round('last')],
    });
    await apply(event, 'next');
    expect(startedScenarios()).toEqual(['second', 'second', 'other', 'other']);
  });

  test('finishes after the current round if the later rounds were deleted', async () => {
    const event = await loadEvent(file, await savedInSecondRound());
    await apply(event, 'next');
    expect(event.state.phase).toBe('finished');
  });

  test('rejects a change to any key of a round that was reached, and accepts it in a later round', async () => {
    const earlier = await savedInSecondRound();
    const changes = { scenario: 'other', minutes: 1, seed: 5, faults: 3, pool: 'v2', hintCosts: [1, 2, 3, 4] };
    for (const [key, value] of Object.entries(changes)) {
      const resumeWithChange = (index) => () => {
        const rounds = [...file.rounds, round('third')];
        return createEvent({ ...file, rounds: rounds.with(index, { ...rounds[index], [key]: value }) }, earlier);
      };
      expect(resumeWithChange(0), key).toThrow('already started');
      expect(resumeWithChange(1), key).toThrow('already started');
      expect(resumeWithChange(2)().state.rounds[2][key]).toEqual(value);
    }
  });

  test.each([
    { teams: ['Red'] },
    { teams: ['Blue', 'Red'] },
    { teams: ['Red', 'Blue', 'Green'] },
    { rounds: [file.rounds[0]] },
  ])('rejects %j', async (change) => {
    const earlier = await savedInSecondRound();
    expect(() => createEvent({ ...file, ...change }, earlier)).toThrow('already started');
  });

  test('starts a new drill only for a team whose drill is gone', async () => {
    const earlier = await savedInSecondRound();
    drills.reconnect.mockResolvedValueOnce(fakeDrill());
    await loadEvent(file, earlier);
    await wait();
    expect(drills.startDrill.mock.calls.map(([{ directory }]) => directory.name)).toEqual(['team-test-2']);
  });

  test.each(['ended', 'finished'])('starts no drill if the round is %s', async (phase) => {
    const event = await loadEvent(file, { ...(await savedInSecondRound()), phase });
    await wait();
    expect([event.state.phase, startedScenarios()]).toEqual([phase, []]);
  });
});

test('teams are ranked by points and then by time, and equal teams share a place', () => {
  const result = fc.record({
    points: fc.constantFrom(0, 50, 100),
    solvedAt: fc.constantFrom(undefined, 60, 300),
  });
  fc.assert(
    fc.property(fc.array(result, { minLength: 1, maxLength: 6 }), (results) => {
      const event = createEvent({ ...file, teams: results.map((_result, index) => `Team ${index}`) });
      for (const [index, { points, solvedAt }] of results.entries()) {
        event.teams[index].summaries[0] = { points };
        event.teams[index].attempt.solvedAt = solvedAt;
      }
      const ranks = results.map(({ points, solvedAt = 600 }) => points * 1000 - solvedAt);
      const bestFirst = ranks.toSorted((a, b) => b - a);
      expect(standings(event).map(({ place }) => place)).toEqual(ranks.map((rank) => bestFirst.indexOf(rank) + 1));
    }),
  );
});
