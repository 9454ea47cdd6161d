// Picks a drill without telling the player its id.

import { drawFrom } from '../../../api/random.ts';
import type { Scenario } from '../../../api/scenario.ts';
import { matching } from '../../../catalogue/filter.ts';
import { defaultFaultCount, mysteryOf } from '../../../catalogue/mystery.ts';
import type { CourseStep } from '../../../course/course.ts';
import { leastPlayed, mostDue, unseenSeed } from '../../../course/pick.ts';
import { candidatesOf } from '../../../course/progress.ts';
import type { PlayedDrill } from '../../../debrief/history.ts';
import { canDoWithout } from '../../../drill/plan/abilities.ts';
import { fitsVersion, whyNotShared } from '../../../drill/plan/requirements.ts';
import type { AbilityId } from '../../../environment/abilities/ability.ts';
import { missingAbilities } from '../../../environment/abilities/record.ts';
import { UsageProblem } from '../../../util/problem.ts';
import type { CommandContext, Options } from '../../context.ts';
import type { Picked } from '../start.ts';
import type { Curriculum } from './learning.ts';

type Where = Pick<CommandContext, 'options' | 'home'>;

/** Whether the flags ask for a pick. It throws if they contradict each other, or the scenario that is `named`. */
export function wantsPick(options: Options, named?: string): boolean {
  const flags = (['topic', 'level', 'random', 'review'] as const).filter((flag) => options[flag] !== undefined);
  if (named !== undefined && flags.length > 0)
    throw new UsageProblem(
      `--${flags[0]} picks a drill for you, and you have named ${named}.`,
      'Leave out one of them.',
    );
  if (options.random && options.review)
    throw new UsageProblem('--random and --review pick in different ways.', 'Use only one of them.');
  return flags.length > 0;
}

export function pickByFlags(context: Where, { catalogue, course }: Curriculum, drills: PlayedDrill[]): Picked {
  const { options } = context;
  const mystery = options.review ? [mysteryOf([], defaultFaultCount)] : [];
  const all = course?.steps.flatMap(({ candidates }) => candidates) ?? [...catalogue.all, ...mystery];
  const candidates = matching([...new Set(all)], options);
  if (!options.review) return pickAmong(candidates, context, drills);
  const due = mostDue(playable(candidates, context), drills);
  if (!due)
    throw new UsageProblem(
      'You have not finished such a drill yet, so there is nothing to review.',
      'Start one with `faultdrill play`.',
    );
  const { faults } = drills.findLast(({ scenario }) => scenario === due.id) ?? {};
  return { scenario: due.id, seed: unseenSeed(drills), faults, hidden: true };
}

export function pickForStep(step: CourseStep, context: Where, { course }: Curriculum, drills: PlayedDrill[]): Picked {
  if (step.topic && course) return pickAmong(candidatesOf(step, course), context, drills);
  return { scenario: step.id, seed: unseenSeed(drills), faults: step.faults, pool: step.pool };
}

function pickAmong(candidates: Scenario[], context: Where, drills: PlayedDrill[]): Picked {
  const { options } = context;
  const seed = options.seed ?? unseenSeed(drills);
  // With --seed, two people get the same drill, whatever they have played.
  const [first] = leastPlayed(playable(candidates, context), options.seed === undefined ? drills : [], drawFrom(seed));
  if (!first)
    throw new UsageProblem(
      'No such scenario can run on this cluster.',
      'Leave out --context and --kubernetes. `faultdrill doctor --cluster` says what this machine lacks.',
    );
  return { scenario: first.id, seed, hidden: true };
}

/** The abilities that this machine's clusters were found to lack. They say nothing about a cluster of the user's own. */
export const missingFor = ({ options, home }: Where): AbilityId[] => (options.context ? [] : missingAbilities(home));

export function playable(candidates: Scenario[], where: Where): Scenario[] {
  const [{ kubernetes, context }, missing] = [where.options, missingFor(where)];
  return candidates
    .filter((each) => (!kubernetes || fitsVersion(each, kubernetes)) && !(context && whyNotShared(each, 0)))
    .filter((each) => canDoWithout(missing, each));
}
