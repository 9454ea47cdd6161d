import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { openCatalogue } from '../../catalogue/catalogue.ts';
import { latestLog } from '../../drill/store/current.ts';
import { readEventFile } from '../../gameday/event/file.ts';
import { roundSelector } from '../../gameday/event/round.ts';
import { eventFolder, eventId, teamDirectory } from '../../gameday/event/state.ts';
import { hostGameDay } from '../../gameday/host.ts';
import { needsOf } from '../../gameday/needs.ts';
import { addressFrom, reachesBeyondLoopback, rootWarning } from '../../gameday/web/address.ts';
import { isHeld, locked } from '../../util/lock.ts';
import { exit, UsageProblem } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import type { CommandContext } from '../context.ts';
import { linksText, needsText, warningBox } from '../output/gameday.ts';
import { printResult } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';
import { artifactsFor, isShared } from './shared/drill-options.ts';
import { writeExample } from './shared/example.ts';

export async function run(context: CommandContext, path: string, newFile?: string): Promise<void> {
  if (path === 'init') return init(context, newFile ?? 'gameday.yaml');
  if (path === 'check' && !newFile && !existsSync(path))
    throw new UsageProblem('`gameday check` needs a file.', 'Run `faultdrill gameday check FILE`.');
  if (newFile && path !== 'check')
    throw new UsageProblem('A game day takes only one file.', 'Run `faultdrill gameday FILE`.');

  const { home, options } = context;
  const shared = isShared(options);
  const catalogue = await openCatalogue(options.scenarios);
  const selectRound = roundSelector(catalogue, { shared, kubernetes: options.kubernetes });
  const file = readEventFile(newFile ?? path, (round) => void selectRound(round, round.seed ?? 0));
  const address = addressFrom(options);
  const givesRoot = !shared && reachesBeyondLoopback(address);
  const warn = () => givesRoot && console.error(warningBox(rootWarning));
  if (newFile) {
    const needs = needsOf(file, selectRound, shared);
    printResult(context, needs, () => needsText(needs));
    return void warn();
  }

  if (givesRoot && !options.trustPlayers)
    throw new UsageProblem(
      'This game day was not started, because other machines could reach it, and on kind a player can become root on this machine.',
      'If you would give every player root here, add --trust-players. Otherwise use --context with a cluster that runs nothing else, or a virtual machine that you delete afterwards.',
    );
  const id = eventId(path);
  if (await isHeld(eventFolder(home, id)))
    throw new UsageProblem(
      'This game day is already being served by another faultdrill command.',
      'Use its links, or stop it first.',
    );
  await locked(eventFolder(home, id), 'serving this game day', 0, async () => {
    // A resumed event keeps its Kubernetes version.
    const earlier = options.fresh ? undefined : latestLog(teamDirectory(home, id, 0))?.read()[0].kubernetes;
    const progress = progressFor(context);
    const artifacts = artifactsFor(context, progress, options.kubernetes ?? earlier);
    // It is printed before anything is created, and again below the links, where the facilitator is sure to look.
    warn();
    const scenariosFolder = dirname(resolve(path));
    const links = await hostGameDay({
      home,
      id,
      file,
      scenariosFolder,
      flags: options,
      selectRound,
      artifacts,
      progress,
    });
    console.log(options.json ? JSON.stringify(links) : linksText(links));
    warn();
    await Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
    progress.note(
      `The server has stopped. The same command resumes the event, and \`faultdrill down --event ${quote(path)}\` removes what the event created.`,
    );
  });
  process.exit(exit.ok);
}

function init(context: CommandContext, file: string): void {
  const next = `Put your teams in it, then run:\n\n    faultdrill gameday ${quote(file)}`;
  writeExample(context, 'gameday', new URL('../../gameday/example.yaml', import.meta.url), file, next);
}
