// Prints the arguments of `faultdrill prove` for this commit. CI_BASE names the commit to compare with.
import { readFileSync } from 'node:fs';
import { execaSync } from 'execa';
import type { Scenario } from '../../src/api/scenario.ts';
import { builtInIds, loadBuiltIn } from '../../src/catalogue/built-in.ts';
import { chooseRuns } from '../../src/prove/prove.ts';
import { chooseProofs } from './choose.ts';

const git = (...args: string[]): string => execaSync('git', args).stdout;

/** Without CI_BASE, the commits of the last four hours count as the change, because one push may have several. */
function changedFiles(): string[] {
  const since = Number(git('log', '-1', '--format=%ct')) - 4 * 3600;
  const range = process.env.CI_BASE ? `${process.env.CI_BASE}..HEAD` : `--since=@${since}`;
  return git('log', range, '--format=', '--name-only', '--', 'scenarios').split('\n');
}

const files = changedFiles();
const sharedFaults = files.flatMap((file) => /^scenarios\/(_faults\/[\w-]+\.)/.exec(file)?.[1] ?? []);
const changed = builtInIds.filter(
  (id) =>
    files.some((file) => file.startsWith(`scenarios/${id}/`)) ||
    sharedFaults.some((fault) => readFileSync(`scenarios/${id}/scenario.ts`, 'utf8').includes(fault)),
);

const turn = Number(git('rev-list', '--count', 'HEAD'));
// jiti hands out half-loaded modules when several that share imports are loaded at once.
const scenarios: Scenario[] = [];
for (const id of builtInIds) scenarios.push(...(await loadBuiltIn([id])));

const countTrials = (ids: string[], fraction: number): number =>
  scenarios
    .filter(({ id }) => ids.includes(id))
    .flatMap((scenario) =>
      chooseRuns({ scenario, choice: { scenario: scenario.id, seed: 0 } }, { fraction, seed: turn }),
    )
    .flat().length;

const { ids, share, leftOut } = chooseProofs(builtInIds, changed, turn, countTrials);
if (leftOut.length > 0) console.error(`Too many scenarios have changed. Prove these yourself: ${leftOut.join(' ')}`);
console.log([...ids, '--share', share, '--share-seed', turn].join(' '));
