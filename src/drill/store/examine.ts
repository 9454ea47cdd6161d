// Checks faultdrill's own files for `doctor`. It changes nothing, and contacts no cluster.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { readBaseline } from '../../cluster/baseline/baseline.ts';
import { type DrillDirectory, drillsFolder, type Home } from '../../cluster/home.ts';
import { readKubeconfigs } from '../../cluster/kubeconfig.ts';
import { drillDirectories } from '../../cluster/lifecycle/remove.ts';
import { adminKubeconfig } from '../../cluster/record.ts';
import { blocker, type Finding, ok } from '../../cluster/supplies/supply.ts';
import { readTeamNamespace } from '../../environment/namespace/record.ts';
import { readKubeconfig } from '../../kube/access.ts';
import { asFileProblem } from '../../util/file-problem.ts';
import { messageOf, nextStepOf } from '../../util/problem.ts';
import { promptFile } from '../shell/prompt.ts';
import { currentDrill, historyFolder } from './current.ts';
import { requireWholeOutage } from './outage.ts';

export function examineFiles(home: Home): Finding[] {
  const folders = [home.state, historyFolder(home), drillsFolder(home)];
  const unwritable = folders.flatMap((folder) => findingsOf(() => requireWritable(folder))).slice(0, 1);
  if (unwritable.length > 0) return unwritable;
  const drills = drillDirectories(home).filter((directory) => existsSync(promptFile(directory)));
  return [
    ok(`${home.state} is writable.`),
    // A cache that has everything may be read-only, as when several users share it.
    ...findingsOf(() => requireWritable(home.cache)).map((each): Finding => ({ ...each, level: 'warning' })),
    ...drills.flatMap((directory) => findingsOf(() => requireWhole(directory), `Drill "${directory.name}": `)),
  ];
}

function findingsOf(check: () => void, prefix = ''): Finding[] {
  try {
    check();
    return [];
  } catch (thrown) {
    const error = asFileProblem(thrown) ?? thrown;
    return [blocker(prefix + messageOf(error), nextStepOf(error))];
  }
}

/** A folder that is missing is created in its nearest parent. */
function requireWritable(folder: string): void {
  if (!statSync(folder, { throwIfNoEntry: false })) requireWritable(dirname(folder));
  else accessSync(`${folder}/.`, constants.W_OK);
}

function requireWhole(directory: DrillDirectory): void {
  requireWritable(directory.path);
  currentDrill(directory);
  requireWholeOutage(directory);
  if (readTeamNamespace(directory)) readKubeconfig(adminKubeconfig(directory));
  else {
    readKubeconfigs(directory);
    readBaseline(directory);
  }
}
