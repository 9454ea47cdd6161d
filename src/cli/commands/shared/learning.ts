import { type Catalogue, openCatalogue } from '../../../catalogue/catalogue.ts';
import { defaultFaultCount, mysteryOf } from '../../../catalogue/mystery.ts';
import type { Course } from '../../../course/course.ts';
import { isOver } from '../../../course/exam/exam.ts';
import { readExams } from '../../../course/exam/store.ts';
import { courseLearning } from '../../../course/progress.ts';
import { readAnswersSeen } from '../../../debrief/answers-seen.ts';
import { type PlayedDrill, readHistory } from '../../../debrief/history.ts';
import { type Learning, learningOf } from '../../../debrief/learning.ts';
import { historyFolder } from '../../../drill/store/current.ts';
import type { CommandContext } from '../../context.ts';
import { reportProblems } from '../../output/print.ts';

export interface Curriculum {
  catalogue: Catalogue;
  course?: Course;
}

/** The scenarios, and the course that --course names. */
export async function openCurriculum({ options: { course, scenarios } }: CommandContext): Promise<Curriculum> {
  // This import loads the libraries that read a course's file, which are slow.
  if (course !== undefined) return (await import('../../../course/course.ts')).openCourse(course, scenarios);
  return { catalogue: await openCatalogue(scenarios) };
}

/** The drills that were played, apart from those of a running exam. Unreadable logs are reported, and counted in `unread`. */
export function readDrills({ home }: CommandContext): { drills: PlayedDrill[]; unread: number } {
  const { drills, problems } = readHistory(historyFolder(home), readAnswersSeen(home));
  reportProblems(problems);
  const running = readExams(home)
    .exams.filter((exam) => !isOver(exam))
    .map(({ id }) => id);
  return { drills: drills.filter(({ exam }) => !exam || !running.includes(exam)), unread: problems.length };
}

/** The player's progress through the course, or else through the tracks. */
export function readLearning(
  context: CommandContext,
  { catalogue, course }: Curriculum,
): Learning & { unread: number } {
  const { drills, unread } = readDrills(context);
  const known = [...catalogue.all, mysteryOf([], defaultFaultCount)];
  return { ...(course ? courseLearning(course, drills) : learningOf(catalogue.tracks, known, drills)), unread };
}
