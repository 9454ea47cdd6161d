import { refuseOtherDrill } from '../../course/exam/rules.ts';
import { readAnswersSeen } from '../../debrief/answers-seen.ts';
import type { Learning, TrackStep } from '../../debrief/learning.ts';
import { isFree, isSolved } from '../../drill/lifecycle/ahead.ts';
import { canDoWithout } from '../../drill/plan/abilities.ts';
import { recordActivity } from '../../drill/record/activity.ts';
import { type Current, currentDrill } from '../../drill/store/current.ts';
import { logIdOf } from '../../drill/store/log.ts';
import { MissingAbilityProblem } from '../../environment/abilities/ability.ts';
import { hasEnvironment } from '../../environment/recorded.ts';
import { exit } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { briefingText } from '../output/drill.ts';
import { printResult, prose } from '../output/print.ts';
import { chooseDrill, resume } from '../prompts/menu.ts';
import * as debrief from './debrief.ts';
import { beginAhead, mayDeployAhead } from './shared/ahead.ts';
import { type Curriculum, openCurriculum, readLearning } from './shared/learning.ts';
import { missingFor, pickByFlags, pickForStep, wantsPick } from './shared/pick.ts';
import * as shell from './shell.ts';
import { type Picked, selectionOf, startAndBrief } from './start.ts';

export async function run(context: CommandContext, named?: string): Promise<number> {
  const { options, terminal, directory } = context;
  const curriculum = await openCurriculum(context);
  refuseOtherDrill(directory);
  const hasMenu = terminal && !options.yes;
  let isChosen = wantsPick(options, named) || named !== undefined;
  for (let wantsMore = true; wantsMore; ) {
    const known = missingFor(context);
    const playing = hasMenu && !isChosen ? playFromMenu(context, curriculum) : playOne(context, curriculum, named);
    wantsMore = await playing.catch((error: unknown) => {
      if (!(error instanceof MissingAbilityProblem)) throw error;
      // Without a menu, a new pick leaves out the drills that need what was just found to be missing.
      const canPickAnother = named === undefined && error.missing.some(({ id }) => !known.includes(id));
      if (!hasMenu && !canPickAnother) throw error;
      console.error(prose(`${error.message}\n${error.next}`));
      isChosen = false;
      return true;
    });
  }
  return exit.ok;
}

async function playOne(context: CommandContext, curriculum: Curriculum, named?: string): Promise<false> {
  const pick = named === undefined ? pickWithoutMenu(context, curriculum) : { scenario: named };
  if (!pick) {
    printResult(context, { passed: true }, () =>
      prose('You have passed every step of this course. `faultdrill play --review` picks a drill to practise again.'),
    );
    return false;
  }
  await startAndBrief(context, selectionOf(context, curriculum.catalogue, pick), !context.terminal);
  // The shell's exit status is that of the player's last command, so it is ignored.
  if (context.terminal) await shell.run(context);
  return false;
}

type Step = Pick<TrackStep, 'id'>;

/** The next step that this machine can play, what to say of it, and how to make a drill of any step. */
function stepsOf(context: CommandContext, curriculum: Curriculum, learning: Learning) {
  const steps = learning.tracks.flatMap((track) => track.steps);
  const pickFor = (step: Step): Picked => {
    const ofCourse = curriculum.course?.steps[steps.indexOf(step as TrackStep)];
    return ofCourse ? pickForStep(ofCourse, context, curriculum, learning.drills) : { scenario: step.id };
  };
  const missing = missingFor(context);
  const canPlay = (step: Step) =>
    orNothing(() => {
      const { scenario, choice } = selectionOf(context, curriculum.catalogue, pickFor(step));
      return canDoWithout(missing, scenario, choice.seed);
    });
  const due: Step | undefined =
    steps.find(({ id, solved }) => id === learning.next?.id && !solved) ?? learning.next ?? undefined;
  const other = due && missing.length > 0 && !canPlay(due) && steps.find((step) => !step.solved && canPlay(step));
  if (!other) return { next: due, offer: learning.next, pickFor };
  const track = learning.tracks.find((each) => each.steps.includes(other))?.title ?? '';
  return { next: other, offer: { ...other, track }, pickFor };
}

function pickWithoutMenu(context: CommandContext, curriculum: Curriculum): Picked | undefined {
  const learning = readLearning(context, curriculum);
  if (wantsPick(context.options)) return pickByFlags(context, curriculum, learning.drills);
  const { next, pickFor } = stepsOf(context, curriculum, learning);
  return next && pickFor(next);
}

/** Returns true if the player has solved the drill and left its shell, and so may want another. */
async function playFromMenu(context: CommandContext, curriculum: Curriculum): Promise<boolean> {
  const { directory, home } = context;
  const learning = readLearning(context, curriculum);
  const { next, offer, pickFor } = stepsOf(context, curriculum, learning);
  const select = (step: Step) => selectionOf(context, curriculum.catalogue, pickFor(step));
  // The player may have worked on since the last verdict.
  if (orNothing(() => isFree(context))) await recordActivity(directory);
  const expected = next && orNothing(() => [select(next)].find(({ scenario }) => mayDeployAhead(context, scenario)));
  const unsolved = unsolvedDrill(context);
  const ahead = expected && beginAhead(context, expected);

  const step = await chooseDrill({ ...learning, next: offer }, next, unsolved?.started.title);
  if (step === resume) console.log(briefingText(currentDrill(directory)));
  else if (typeof step === 'object') {
    const selection = (step === next && expected) || select(step);
    await startAndBrief(context, selection, false, await ahead?.choose(selection));
  } else {
    await ahead?.cancel();
    if (hasEnvironment(directory)) console.log(prose(shell.stillRunning));
    return false;
  }
  // These statuses mean that the terminal was closed, or that the shell was killed.
  const status = await shell.open(context);
  if ([129, 137, 143].includes(status)) return false;

  const current = orNothing(() => currentDrill(directory));
  if (!current || !isSolved(current.events)) {
    if (current) console.log(prose(shell.stillRunning));
    return false;
  }
  if (!readAnswersSeen(home).some(({ id }) => id === logIdOf(current.log))) await debrief.run(context);
  return true;
}

const unsolvedDrill = (context: CommandContext): Current | undefined =>
  orNothing(() => (isFree(context) ? undefined : currentDrill(context.directory)));

/** A drill that cannot be read or selected must not keep the player from choosing another. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
