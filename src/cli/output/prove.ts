import type { Way } from '../../prove/by-hand/ways.ts';
import { hasPassed, type Outcome, type Proof } from '../../prove/outcome.ts';
import { counted, escapeControls } from '../../util/text.ts';
import { junitXml, type TestCase } from './junit.ts';
import { paint } from './print.ts';

const wayNames: Record<Way, string> = {
  edit: 'kubectl edit',
  apply: 'kubectl apply',
  replace: 'kubectl replace',
  'server-side': 'server-side apply',
};

const nameOf = ({ scenario, seed, faults }: Outcome): string =>
  /(^|-)mystery$/.test(scenario) ? `${scenario} ${seed} (${faults.join(' + ')})` : scenario;

function titleOf({ title, mutation }: Outcome): string {
  if (!mutation) return title;
  const { change, harmless, verdict, caughtBy } = mutation;
  return `${title}, ${change}${harmless ? ', which is harmless' : ''}: ${verdict}${caughtBy.length > 0 ? ` by ${caughtBy.join(', ')}` : ''}`;
}

function mutationsLine(trials: Outcome[]): string {
  const judged = trials.flatMap(({ mutation, ok }) => (mutation ? { ...mutation, ok } : []));
  const [solved, harmless] = [
    judged.filter(({ verdict }) => verdict === 'solved'),
    judged.filter((each) => each.harmless),
  ];
  const wrong = counted(judged.filter(({ ok }) => !ok).length, 'wrong verdict');
  return `${counted(judged.length, 'mutation')}, ${harmless.length} of them harmless: ${solved.length} solved, ${judged.length - solved.length} not, ${wrong}`;
}

const remarkOn = ({ failedBefore }: Outcome): string | undefined =>
  failedBefore && `It failed before the proof was resumed: ${failedBefore}`;

export function outcomeText(outcome: Outcome): string {
  const { ok, kind, ways, seconds, problem, untried } = outcome;
  const title = titleOf(outcome);
  const how = ways.length > 0 ? `, by ${ways.map((way) => wayNames[way]).join(' and ')}` : '';
  const mark = untried ? paint('yellow', 'skip') : ok ? paint('green', 'ok  ') : paint('red', 'FAIL');
  const notes = [problem ?? untried, remarkOn(outcome)].flatMap((note) => note?.replace(/^/gm, '       ') ?? []);
  return [
    `${mark} ${escapeControls(`${nameOf(outcome)} [${kind}] ${title}`)} (${seconds} s${how})`,
    ...notes.map(escapeControls),
  ].join('\n');
}

/** With `repeats`, it first lists the trials that need a look. */
export function proofText({ fixesAccepted, shortcutsRefused, trials }: Proof, repeats: boolean): string {
  const notable = trials.filter((trial) => repeats && (!hasPassed(trial) || trial.failedBefore));
  const [passed, failed] = [trials.filter(hasPassed).length, trials.filter(({ ok }) => !ok).length];
  const untried = trials.length - passed - failed;
  return [
    '',
    ...notable.map(outcomeText),
    trials[0]?.kind === 'mutation'
      ? mutationsLine(trials)
      : `${counted(fixesAccepted, 'fix', 'fixes')} accepted, ${counted(shortcutsRefused, 'shortcut')} refused`,
    `prove: ${passed} passed, ${failed} failed${untried > 0 ? `, ${untried} could not be tried` : ''}`,
  ].join('\n');
}

export function proofJunit({ trials }: Proof): string {
  const cases = trials.map((trial): TestCase => {
    const { kind, title, seconds, ok, problem = '', untried, scenarioError } = trial;
    const tag = untried ? 'skipped' : scenarioError ? 'error' : 'failure';
    const message = untried ?? problem.replace(/\n.*/s, '');
    const result = ok && !untried ? undefined : ({ tag, type: kind, message, details: problem } as const);
    return { group: nameOf(trial), name: `${kind}: ${title}`, seconds, result, remarks: remarkOn(trial) };
  });
  return junitXml('faultdrill prove', cases);
}
