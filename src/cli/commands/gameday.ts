import { once } from 'node:events';
import { constants, copyFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { addableFaults } from '../../catalogue/addable.ts';
import { openCatalogue } from '../../catalogue/catalogue.ts';
import { refuseIfNotShared, refuseOtherVersion } from '../../drill/plan/requirements.ts';
import { latestLog } from '../../drill/store/current.ts';
import { type Round, readEventFile } from '../../gameday/event/file.ts';
import { eventFolder, eventId, teamDirectory } from '../../gameday/event/state.ts';
import { host } from '../../gameday/host.ts';
import type { RoundSpec } from '../../gameday/team/team.ts';
import { isHeld, locked } from '../../util/lock.ts';
import { exit, Problem } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { escapeControls } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { paint, printResult, prose } from '../output/print.ts';
import { progressFor } from '../output/progress.ts';
import { artifactsFor, isShared } from './shared/drill-options.ts';

export async function run(context: CommandContext, path: string, newFile?: string): Promise<void> {
  if (path === 'init') return init(context, newFile ?? 'gameday.yaml');
  if (newFile) throw new Problem('A game day has one file.', 'Run `faultdrill gameday FILE`.', exit.usage);

  const { home, options } = context;
  const shared = isShared(options);
  const catalogue = await openCatalogue(options.scenarios);
  const specOf = ({ scenario: id, faults, pool }: Round, seed: number, drawn?: string[]): RoundSpec => {
    const { scenario, choice } = catalogue.select({ scenario: id, seed, faults, pool, shared, drawn });
    if (shared) refuseIfNotShared(scenario, seed);
    refuseOtherVersion(scenario, options.kubernetes);
    return { scenario, choice, extras: (params) => addableFaults(scenario, params, catalogue.all) };
  };
  const file = readEventFile(path, (round) => void specOf(round, round.seed ?? 0));

  const id = eventId(path);
  if (await isHeld(eventFolder(home, id)))
    throw new Problem(
      'This game day is already being served by another faultdrill command.',
      'Use its links, or stop it first.',
      exit.usage,
    );
  await locked(eventFolder(home, id), 'serving this game day', 0, async () => {
    // A resumed event keeps its Kubernetes version.
    const earlier = options.fresh ? undefined : latestLog(teamDirectory(home, id, 0))?.read()[0].kubernetes;
    const progress = progressFor(context);
    const artifacts = artifactsFor(context, progress, options.kubernetes ?? earlier);
    const links = await host({ home, id, file, flags: options, specOf, artifacts, progress });
    const lines = [
      ['Facilitator', links.facilitator],
      ['Scoreboard', links.scoreboard],
      ...links.teams.map(({ name, url }) => [`Team ${name}`, url]),
    ];
    const closing =
      'Send each team its own link, and start the round from yours. Ctrl-C stops the server; the same command resumes it.';
    console.log(
      options.json
        ? JSON.stringify(links)
        : `\n${lines.map(([name = '', url]) => `${paint('bold', escapeControls(name))}\n  ${url}`).join('\n')}\n\n${prose(closing)}`,
    );
    await Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
    progress.note(
      'The server has stopped. The same command resumes the event, and `faultdrill down` removes what it made.',
    );
  });
  process.exit(exit.ok);
}

function init(context: CommandContext, file: string): void {
  if (existsSync(file))
    throw new Problem(
      `${file} already exists, and is left as it is.`,
      'Give another name: `faultdrill gameday init FILE`.',
      exit.usage,
    );
  copyFileSync(new URL('../../gameday/example.yaml', import.meta.url), file, constants.COPYFILE_EXCL);
  printResult(context, { file: resolve(file) }, () =>
    prose(`Wrote ${file}. Put your teams in it, then run:\n\n    faultdrill gameday ${quote(file)}`),
  );
}
