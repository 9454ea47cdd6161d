// Each of these commands is killed at seeded moments, and must then go on from where it was.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { teamApp } from '../support/adopted.ts';
import { scratch } from '../support/cli.ts';
import { cli, directory, home, must, onCluster, remains, share, start, type, verdict } from '../support/cluster.ts';
import { afterSetUp, breakTexts, control, eventFile, post, serve, stateAt, writeBreak } from '../support/gameday.ts';
import { killAfter, momentsOf, someOf } from '../support/kills.ts';
import { fix } from '../support/label-typo.ts';
import { teamImage } from '../support/team-images.ts';
import { terminalAt } from '../support/terminal.ts';

const json = async (...args) => JSON.parse((await cli(...args)).stdout);

const groups = {
  'several nodes'() {
    const drill = 'start anti-affinity';
    test.each(someOf(momentsOf('nodes', 12, 25)))('a start, reset or down after %i ms', async (ms) => {
      const command = [drill, 'reset', 'down'][ms % 3];
      await must(command === drill ? 'down' : drill);
      await killAfter(cli(command), command === drill ? ms : ms / 5);
      if (command === 'down') {
        await must('down');
        return expect(await remains()).toEqual([]);
      }
      await must(command);
      expect(await verdict()).toBe('broken');
      expect((await json('solve --yes --json')).status).toBe('solved');
    });
  },

  exam() {
    const cwd = scratch({ 'course.yaml': 'name: Selectors\npassMark: 50\nsteps: [label-typo]\n' });
    const exam = 'exam --course course.yaml --count 2 --minutes 60 --json';
    test.each(someOf(momentsOf('exam', 24, 6)))('one of its commands after %i ms', async (ms) => {
      const killed = ['exam', 'verify', 'next', 'end'][ms % 4];
      if (killed === 'exam') await killAfter(cli(exam, { cwd }), ms);
      expect(await json(exam, { cwd })).toMatchObject({ question: 1, verifiesLeft: 3 });
      await fix();
      if (killed === 'verify') await killAfter(cli('verify'), ms / 3);
      // If the killed `verify` had reached its verdict, the question is closed.
      expect((await cli('verify')).all).toMatch(killed === 'verify' ? /^solved|closed/m : /^solved/m);
      if (killed === 'next') {
        await killAfter(cli('exam next'), ms);
        // A learner may finish the set-up with `reset`. Then `exam` must keep their work.
        const isReset = ms % 8 > 3 && (await json('exam status --json')).question === 2 && !(await cli('reset')).failed;
        const mark = isReset && (await cli('kubectl -- create configmap mine'));
        const isAsked = isReset && !(await cli('verify')).all.includes('closed');
        expect(await json('exam --json')).toMatchObject({ question: 2, verifiesLeft: isAsked ? 2 : 3 });
        if (mark && isAsked) await must('kubectl -- get configmap mine');
        expect(await verdict()).toBe('broken');
      }
      if (killed === 'end') await killAfter(cli('exam end'), ms / 6);
      expect(await json('exam end --json')).toMatchObject({ over: true, solved: 1, count: 2 });
    });
  },

  "`prove` in a player's drill"() {
    test.each(someOf(momentsOf('borrow', 10, 3)))('after %i ms, the notes are kept', async (ms) => {
      const command = 'prove label-typo --share 0 --drill default --yes';
      await start('label-typo');
      writeFileSync(join(directory.path, 'workspace', `notes-${ms}`), 'mine');
      await killAfter(cli(command), ms);
      await must(command);
      const kept = readdirSync(join(directory.path, 'earlier-workspaces'), { recursive: true });
      expect(kept.filter((path) => path.endsWith(`/notes-${ms}`))).toHaveLength(1);
    });
  },

  'a command that writes a file'() {
    const cwd = scratch();
    test.each(someOf(momentsOf('file', 40, 0.8)))('after %i ms, the file is whole and still its own', async (ms) => {
      await must(['progress', '--learner', 'before', '-o', 'p.json'], { cwd });
      await killAfter(cli(['progress', '--learner', 'after', '-o', 'p.json'], { cwd }), ms);
      expect(JSON.parse(readFileSync(join(cwd, 'p.json'), 'utf8')).learner).toMatch(/^(before|after)$/);
      await must('progress -o p.json', { cwd });
    });
  },

  'the blind-spot matrix'() {
    const cwd = scratch();
    const objects = () => type('kubectl get all,ingresses,networkpolicies,serviceaccounts,roles -o name');
    let flags;
    let before;
    beforeAll(async () => {
      const { kubeconfig, probeImage } = await start('label-typo');
      flags = ['--kubeconfig', kubeconfig, '--context', 'faultdrill', '--probe-image', probeImage];
      await must('solve --yes');
      before = await objects();
    });
    test.each(someOf(momentsOf('matrix', 20, 40)))('after %i ms', async (ms) => {
      await killAfter(cli(['blindspot', 'shop/catalog', '--faults', 'all', ...flags], { cwd }), ms);
      await must('restore');
      // The cluster removes the pod of a check by itself, some seconds after it has ended.
      await expect.poll(objects, { timeout: 120_000, interval: 1000 }).toBe(before);
      expect(await verdict()).toBe('solved');
    });
  },

  adopt() {
    const cwd = scratch();
    const moments = someOf(momentsOf('adopt', 10, 70));
    test(`${moments.length} times, after ${moments} ms`, { timeout: 2_400_000 }, async () => {
      cpSync(teamApp('wiki'), join(cwd, 'source'), { recursive: true });
      const args = 'adopt source --name wiki --drill default --yes --limit 8 --json'.split(' ');
      for (const program of ['nginx', 'node', 'redis']) args.push('--images', await teamImage(home, program, cwd));
      for (const ms of moments) await killAfter(cli(args, { cwd }), ms);
      const { scenarios } = JSON.parse(await must(args, { cwd }));
      expect(new Set(scenarios).size).toBe(8);
      await must(['start', scenarios[0], '--scenarios', cwd]);
      expect(await verdict()).toBe('broken');
      expect((await json('solve --yes --json')).status).toBe('solved');
    });
  },

  'a duel'() {
    const moments = someOf(momentsOf('duel', 10, 12));
    const patch = (port) =>
      `kubectl patch service catalog --type json -p '[{"op":"replace","path":"/spec/ports/0/targetPort","value":${port}}]'`;
    test(`${moments.length} times, after ${moments} ms`, { timeout: 3_000_000 }, async () => {
      await must('down');
      const rounds = [{ duel: 'shop', breakMinutes: 60, minutes: 60, seed: 0 }];
      const file = eventFile({ name: 'Duel', teams: ['Red', 'Blue'], rounds });
      let { server, links } = await serve(file);
      const [red, blue] = links.teams.map(({ url }) => url);
      const places = [0, 1, 2].map((place) => moments.filter((_ms, index) => index % 3 === place));
      /** The first kill meets the request that is under way, and the others meet the server as it resumes. */
      const killDuring = async (request, [first, ...later]) => {
        const sent = request().catch(() => {});
        if (first === undefined) return sent;
        await killAfter(server, first);
        for (const ms of later) await killAfter(cli(['gameday', file, '--json']), ms);
        ({ server } = await serve(file));
        expect(await afterSetUp(links)).toEqual(['ready', 'ready']);
      };
      try {
        await control(links, { action: 'start' });
        await writeBreak(red);
        await terminalAt(red).run(patch(1));
        await killDuring(() => post(`${red}break/hand-in`), places[0]);
        await post(`${red}break/hand-in`);
        await killDuring(() => control(links, { action: 'end' }), places[1]);
        await afterSetUp(links);
        await control(links, { action: 'start' });
        expect((await stateAt(blue)).briefing).toContain(breakTexts.page);
        expect((await terminalAt(blue).attempt('verify')).printed).toMatch(/^broken/m);
        await terminalAt(blue).run(patch('"http"'));
        await killDuring(() => post(`${blue}verify`), places[2]);
        await post(`${blue}verify`);
        expect((await stateAt(blue)).team.points).toBe(100);
      } finally {
        server.kill();
        await server;
      }
    });
  },
};

for (const name of share(Object.keys(groups)))
  onCluster(`SIGKILL: ${name}`, () => {
    afterAll(async () => {
      await must('down');
      expect(await remains()).toEqual([]);
    });
    groups[name]();
  });
