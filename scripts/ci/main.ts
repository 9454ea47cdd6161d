// Writes what CI runs for this commit into the given folder: `first` and `second` run side by side, and then `alone`.
// `proofs` has only the proofs. Each line is a seed for the tests, and the arguments of npm.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { builtInIds } from '../../src/catalogue/built-in.ts';
import { budgetSeconds, type CiJob, jobsFor, npmTestSeconds } from './jobs.ts';
import { inLanes, planCi } from './plan.ts';

const git = (...args: string[]): string => execaSync('git', args).stdout;

/** CI_BASE names the commit to compare with. Without it, the last four hours count, because one push has several commits. */
function changedFiles(): string[] {
  const since = Number(git('log', '-1', '--format=%ct')) - 4 * 3600;
  const range = process.env.CI_BASE ? `${process.env.CI_BASE}..HEAD` : `--since=@${since}`;
  return git('log', range, '--format=', '--name-only').split('\n');
}

const turn = Number(git('rev-list', '--count', 'HEAD'));
const jobs = jobsFor(changedFiles(), builtInIds);
const { core, affected, rotating, leftOut } = planCi(jobs, budgetSeconds - npmTestSeconds, turn);
for (const [title, listed] of Object.entries({
  Core: core,
  Affected: affected,
  Rotating: rotating,
  'Affected, with no time left': leftOut,
}))
  console.log(`${title}: ${listed.map(({ name }) => name).join(' ') || 'none'}`);

const chosen = [...core, ...affected, ...rotating];
const [first, second] = inLanes(
  chosen.filter(({ isAlone }) => !isAlone),
  [npmTestSeconds, 0],
);
const isProof = ({ args }: CiJob) => args.includes('prove');
const lists = { first, second, alone: chosen.filter(({ isAlone }) => isAlone), proofs: chosen.filter(isProof) };
for (const [name, listed] of Object.entries(lists)) {
  // Only a rotating job gets another seed, and so another share of its cases.
  const lineOf = (job: CiJob) => `${rotating.includes(job) ? turn : 1} ${job.args.join(' ')}\n`;
  const [proofs, tests] = [listed.filter(isProof), listed.filter((job) => !isProof(job))];
  // `prove` keeps a cluster of its own, which would only use processor time.
  const lines = [...proofs.map(lineOf), '1 run faultdrill -- down\n', ...tests.map(lineOf)];
  writeFileSync(join(process.argv[2] ?? '.', name), lines.join(''));
}
