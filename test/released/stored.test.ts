import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cliWith, scratch } from '../support/cli.ts';
import { journalPath, released, releasedJson } from '../support/released.ts';

/** A new home with copies of these fixtures. `changed` names each copy that no longer has the bytes of its fixture. */
function homeWith(paths) {
  const home = scratch();
  for (const path of paths) cpSync(released(path), join(home, path));
  return {
    cli: cliWith({ FAULTDRILL_HOME: home, FAULTDRILL_CACHE: scratch(), KUBECONFIG: join(scratch(), 'none') }),
    changed: () => paths.filter((path) => !readFileSync(join(home, path)).equals(readFileSync(released(path)))),
  };
}

describe('the drill logs of release 0fd2653', () => {
  const logs = readdirSync(released('history'))
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => `history/${name}`);

  test('progress says all that the release said, and changes no log', async () => {
    const { cli, changed } = homeWith(logs);
    const { exitCode, stdout, stderr } = await cli('progress --json');
    expect([exitCode, stderr]).toEqual([0, '']);

    const { tracks, ...rest } = releasedJson('history/printed/progress.json');
    const now = JSON.parse(stdout);
    expect(now).toMatchObject(rest);
    expect(now.drills.map(({ outcome }) => outcome)).toEqual(['solved', 'revealed', 'solved', 'unsolved']);
    // A later version may have more steps, and may group them in another way. So each old one is found by its id.
    expect(now.tracks.map(({ id }) => id)).toEqual(expect.arrayContaining(tracks.map(({ id }) => id)));
    const stepsNow = now.tracks.flatMap(({ steps }) => steps);
    for (const step of tracks.flatMap(({ steps }) => steps))
      expect(
        stepsNow.find(({ id }) => id === step.id),
        step.id,
      ).toMatchObject(step);
    for (const { solved, steps } of now.tracks) expect(solved).toBe(steps.filter((step) => step.solved).length);
    expect(changed()).toEqual([]);
  });

  test.each(logs.map((path) => basename(path, '.jsonl')))(
    'the debrief of %s says all that the release said, and changes no log',
    async (id) => {
      const { cli, changed } = homeWith(logs);
      const { exitCode, stdout, stderr } = await cli(['debrief', id, '--json']);
      expect([exitCode, stderr]).toEqual([0, '']);
      // The limits and the line for a reset are fixed sentences of the program. They do not come from the log.
      const { limits: _limits, timeline, ...released } = releasedJson(`history/printed/${id}.json`);
      const entries = timeline.map((entry) =>
        entry.kind === 'reset' ? { ...entry, text: expect.any(String) } : entry,
      );
      // The release printed a patch as JSON after the object's name. Now its fields follow there.
      for (const entry of entries.filter(({ kind }) => kind === 'change'))
        entry.text = expect.stringContaining(entry.text.replace(/(?<=: )[[{].*/, ''));
      expect(JSON.parse(stdout)).toMatchObject({ ...released, timeline: entries });
      expect(changed()).toEqual([]);
    },
  );
});

describe('the undo journal of release 0fd2653, when its cluster is gone', () => {
  const { kubeconfig, context } = releasedJson(journalPath).record;
  const empty = join(scratch({ config: 'apiVersion: v1\nkind: Config\n' }), 'config');

  test.each([
    ['its kubeconfig, which is missing', [], kubeconfig],
    ['its context, which another kubeconfig lacks', ['--kubeconfig', empty], `"${context}"`],
  ])('restore names %s, and keeps the journal', async (_what, flags, named) => {
    const { cli, changed } = homeWith([journalPath]);
    const { exitCode, stdout, all } = await cli(['restore', '--json', ...flags]);
    expect(exitCode, all).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({ restored: [], failures: [expect.stringContaining(named)] });
    expect(all).not.toMatch(/damaged/i);
    expect(changed()).toEqual([]);
  });
});
