import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { portableFaults } from '../../../scenarios/_faults/all.ts';
import type { Blocked } from '../../adopt/blocked.ts';
import { prepareFolder } from '../../adopt/prepare.ts';
import { runAdoption } from '../../adopt/run.ts';
import { sourceOf } from '../../adopt/source.ts';
import { namePattern, nameRule } from '../../catalogue/adopted/settings.ts';
import { tearDown } from '../../drill/lifecycle/stop.ts';
import { providerFor } from '../../environment/provider.ts';
import { locked } from '../../util/lock.ts';
import { exit, Problem, UsageProblem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { adoptedText, blockedText, rightsWarning } from '../output/adopt.ts';
import { printResult } from '../output/print.ts';
import { progressFor } from '../output/spinner.ts';
import { askToBorrow, keepNotes, unattendedDirectory } from './shared/borrow.ts';
import { artifactsFor } from './shared/drill-options.ts';

export async function run(context: CommandContext, path: string): Promise<number> {
  const { home, options } = context;
  const { name = '', only, limit, images = [], namespace, allowNetwork } = options;
  if (!namePattern.test(name) || /^(kube|faultdrill)-/.test(name))
    throw new UsageProblem(
      `"${name}" cannot name an app.`,
      `Use ${nameRule}. It must not begin with kube- or faultdrill-.`,
    );
  const known = portableFaults.map(({ id }) => id);
  const stray = only?.find((id) => !known.includes(id));
  if (stray !== undefined)
    throw new UsageProblem(`There is no portable fault "${stray}".`, `Give some of these: ${known.join(', ')}.`);
  const missing = images.find((file) => !existsSync(file));
  if (missing) throw new UsageProblem(`There is no file ${missing}.`, 'Give --images a file from `docker save`.');
  const [source, folder] = [sourceOf(path, options.values, options.set), resolve(name)];

  // It has a cluster of its own, so that it does not disturb a drill that is being played.
  const directory = unattendedDirectory(context, options.drill ?? 'adopt');
  await askToBorrow(context, directory);
  const progress = progressFor(context);
  const artifacts = artifactsFor({ ...context, directory }, progress);
  const blocked: Blocked[] = [];
  const result = await locked(join(home.state, `adopting-${directory.name}`), 'adopting an app', 0, async () => {
    progress.note(rightsWarning(source.type, allowNetwork));
    const provider = await providerFor({ directory, progress, artifacts, trustCluster: true });
    const adoption = { source, folder, name, namespace, images, allowNetwork, directory, artifacts, progress };
    const { mayTakeReal } = await prepareFolder(adoption);
    await keepNotes(directory);
    const adopted = await runAdoption(
      { ...adoption, mayTakeReal },
      { directory, provider, progress, kubernetes: options.kubernetes },
      { only, limit },
      blocked,
    ).catch((error: unknown) => {
      if (!(error instanceof Problem) || blocked.length === 0) throw error;
      throw new Problem(`${error.message}\n${blockedText(blocked)}`, error.next, error.status, error);
    });
    if (!options.drill) await tearDown(home, [directory], progress);
    return adopted;
  });
  if (blocked.length > 0) progress.note(blockedText(blocked));
  printResult(context, { ...result, blocked }, () => adoptedText(name, result));
  return result.scenarios.length > 0 ? exit.ok : exit.negative;
}
