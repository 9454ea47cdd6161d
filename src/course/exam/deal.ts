import { randomUUID } from 'node:crypto';
import { drawFrom } from '../../api/random.ts';
import type { Catalogue } from '../../catalogue/catalogue.ts';
import type { PlayedDrill } from '../../debrief/history.ts';
import { timeForFileName } from '../../util/text.ts';
import type { Course } from '../course.ts';
import { leastPlayed, unseenSeed } from '../pick.ts';
import type { Exam, ExamQuestion } from './exam.ts';

export const defaultCount = 5;

export interface Deal {
  course: Course;
  catalogue: Catalogue;
  drills: PlayedDrill[];
  /** The name of the drill directory. */
  drill: string;
  count?: number;
  /** The default is what the questions' scenarios say that they take. */
  minutes?: number;
}

/** Each question is from the step that has had fewest, and then the one that adds most topics. Each has a new seed. */
export function dealExam({ course, catalogue, drills, drill, count, minutes }: Deal): Exam {
  const all = course.steps.flatMap((step) => step.candidates.map((scenario) => ({ id: scenario.id, step, scenario })));
  const pool = leastPlayed(all, drills, drawFrom(unseenSeed([])));
  const played = new Set(drills.map(({ scenario }) => scenario));
  const dealt: typeof pool = [];
  const rankOf = ({ id, step, scenario }: (typeof pool)[number]) => [
    dealt.filter((each) => each.id === id).length,
    dealt.filter((each) => each.step === step).length,
    Number(played.has(id)),
    Number(dealt.some((each) => each.scenario.topics[0] === scenario.topics[0])),
  ];
  const compare = (a: number[], b: number[]) => a.map((value, index) => value - (b[index] ?? 0)).find(Boolean) ?? 0;
  const wanted = count ?? Math.min(defaultCount, new Set(all.map(({ id }) => id)).size);
  while (dealt.length < wanted) dealt.push(...pool.toSorted((a, b) => compare(rankOf(a), rankOf(b))).slice(0, 1));

  const id = `${timeForFileName()}-${randomUUID().slice(0, 4)}`;
  const seen: { seed: number }[] = [...drills];
  const questions = dealt.map(({ step: { faults, pool }, scenario: { title, topics, id: scenario } }): ExamQuestion => {
    const { choice } = catalogue.select({ scenario, seed: unseenSeed(seen), faults, pool });
    seen.push(choice);
    return { choice: { ...choice, hidden: true, exam: id }, title, topics, logs: [], verifies: 0 };
  });
  return {
    ...{ id, drill, course: course.name, passMark: course.passMark },
    minutes: minutes ?? Math.ceil(dealt.reduce((sum, { scenario }) => sum + scenario.minutes, 0)),
    startedAt: new Date().toISOString(),
    secondsUsed: 0,
    questions,
  };
}
