import { createHash } from 'node:crypto';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { env, must, onCluster } from '../support/cluster.ts';
import { post, serve, soon, stateAt } from '../support/gameday.ts';
import { released, releasedJson } from '../support/released.ts';
import { terminalAt } from '../support/terminal.ts';

/** How the release named an event's folder. A version that names it in another way would not find a user's event. */
const eventId = (file) => createHash('sha256').update(`${file}\0`).digest('hex').slice(0, 6);

const printed = (name) => releasedJson(`gameday/printed/${name}.json`);

/** A team's row without its traffic history, which grows while the team's cluster is created again. */
const withoutHistory = ({ strip, ...row }) => row;

/** Serves a copy of what a release stored. It must have the same links. */
async function resumed(release, kind) {
  const file = join(scratch(), 'gameday.yaml');
  const id = eventId(file);
  const folder = join(env.FAULTDRILL_HOME, 'gamedays', id);
  cpSync(released(`${kind}/${kind}.yaml`, release), file);
  cpSync(released(`${kind}/stored`, release), folder, { recursive: true });

  let [server, links] = [];
  onTestFinished(async () => {
    server?.kill();
    await server;
    for (const drill of [`team-${id}-1`, `team-${id}-2`]) {
      await must(`down --drill ${drill}`);
      rmSync(join(env.FAULTDRILL_HOME, 'drills', drill), { recursive: true, force: true });
    }
    rmSync(folder, { recursive: true, force: true });
  }, 120_000);
  ({ server, links } = await serve(file));
  expect(links).toMatchObject(releasedJson(`${kind}/printed/links.json`, release));
  return { links, folder };
}

onCluster('a game day that release 0fd2653 left in the middle of a round', () => {
  // This is one test, because it creates a cluster for each of the two teams, and that takes nearly all of its time.
  test('resumes with the same links, round, clock, hints, diagnosis, messages and faults', async () => {
    const { links, folder } = await resumed('0fd2653', 'gameday');

    // The clock stood still while there was no server and while the clusters were created. It is saved once a second.
    const { elapsed, teams, ...round } = printed('scoreboard');
    const scoreboard = await stateAt(links.scoreboard);
    expect(scoreboard).toMatchObject({ ...round, teams: teams.map(withoutHistory) });
    expect(scoreboard.elapsed).toBeGreaterThan(elapsed - 1);
    expect(scoreboard.elapsed).toBeLessThan(elapsed + 10);
    expect(scoreboard.teams.map(({ strip }) => strip[0])).toEqual(teams.map(({ strip }) => strip[0]));
    await soon(async () => (await stateAt(links.scoreboard)).elapsed).toBeGreaterThan(scoreboard.elapsed + 1);

    // The answer sheet and the faults that can be added come from today's scenarios, so only the ids of the drawn faults count.
    // A team whose cluster was lost gets a new outage, so it has no verdict until it verifies again.
    const facilitator = printed('facilitator');
    expect(await stateAt(links.facilitator)).toMatchObject({
      ...facilitator,
      elapsed: expect.any(Number),
      teams: facilitator.teams.map(({ answers, extras, verdict, ...team }) => ({
        ...withoutHistory(team),
        answers: answers.map(({ id }) => ({ id })),
      })),
    });

    // The release did not store the mystery's faults. They are stored now, for the next resume.
    expect(JSON.parse(readFileSync(join(folder, 'event.json'), 'utf8')).record.rounds[0].drawn).toHaveLength(2);

    for (const { name, url } of links.teams) {
      const { hints, hintCosts, diagnosis, messages } = printed(name.toLowerCase());
      expect(await stateAt(url), name).toMatchObject({ hints, hintCosts, diagnosis, messages });
    }

    // Red bought the first hint before the server was killed, so it is now offered the second, at the file's price.
    expect(await (await post(`${links.teams[0].url}hint`)).json()).toMatchObject({ stage: 2, cost: 10, taken: 1 });
  });
});

onCluster('what release 2e302c0 left in the middle of a round', () => {
  const standing = ({ name, place, total, byRound, hints, outcome }) => ({
    name,
    place,
    total,
    byRound,
    hints,
    outcome,
  });

  test.each(['gameday', 'duel'])('a %s resumes with its points, hints and faults, and can be solved', async (kind) => {
    const { links } = await resumed('2e302c0', kind);
    const then = (name) => releasedJson(`${kind}/printed/${name}.json`, '2e302c0');
    const { round, title, teams } = then('facilitator');
    const now = await stateAt(links.facilitator);
    const causes = ({ answers }) => answers.map(({ id }) => ({ id }));
    expect(now).toMatchObject({
      ...{ round, title, phase: 'running' },
      teams: teams.map((team) => ({ ...standing(team), answers: causes(team), diagnosis: team.diagnosis })),
    });
    expect(now.duel?.stage).toBe(then('facilitator').duel?.stage);
    for (const { name, url } of links.teams) {
      const { hints, diagnosis, messages } = then(name.toLowerCase());
      expect(await stateAt(url), name).toMatchObject({ hints, diagnosis, messages });
    }

    const fixes = now.teams[0].answers.map(({ fixes }) => fixes[0].run);
    expect(await terminalAt(links.teams[0].url).run([...fixes, 'verify'].join('\n'), 240_000)).toMatch(/^solved/m);
  });
});
