// An exam, as it is stored. Each question is a drill with a log of its own.
import { uptime } from 'node:os';
import type { Choice } from '../../drill/store/events.ts';

export interface ExamQuestion {
  choice: Choice;
  title: string;
  topics: string[];
  /** The ids of its drills' logs. There are several if the cluster was removed in between. */
  logs: string[];
  /** How many times `verify` has given a verdict. */
  verifies: number;
  solved?: boolean;
  /** Set when the learner has moved on. */
  left?: boolean;
}

export interface Exam {
  id: string;
  /** Its place among this home's exams. Their times cannot say, because a clock may be set back. */
  number?: number;
  /** The name of the drill directory that it runs in. */
  drill: string;
  course: string;
  passMark: number;
  minutes: number;
  startedAt: string;
  endedAt?: string;
  /** The clock stands still while a question is set up. `runningSince` is missing then. */
  secondsUsed: number;
  runningSince?: string;
  /** The machine's uptime at that moment, which counts if its clock has been set back to before it. */
  runningSinceUptime?: number;
  questions: ExamQuestion[];
}

export const verifiesPerQuestion = 3;

export function secondsLeft(
  { minutes, secondsUsed, runningSince, runningSinceUptime }: Exam,
  now = Date.now(),
): number {
  const byClock = runningSince ? (now - Date.parse(runningSince)) / 1000 : 0;
  const running = byClock >= 0 ? byClock : Math.max(0, uptime() - (runningSinceUptime ?? Infinity));
  return Math.max(0, minutes * 60 - secondsUsed - running);
}

export function runClock(exam: Exam, since = Date.now()): void {
  exam.runningSince = new Date(since).toISOString();
  exam.runningSinceUptime = uptime() - Math.max(0, Date.now() - since) / 1000;
}

export function pauseClock(exam: Exam): void {
  exam.secondsUsed = exam.minutes * 60 - secondsLeft(exam);
  exam.runningSince = exam.runningSinceUptime = undefined;
}

const isOpen = ({ solved, left, verifies }: ExamQuestion): boolean =>
  !solved && !left && verifies < verifiesPerQuestion;

/** The question that is being asked, or is next. Returns undefined once the exam is over. */
export const openQuestion = (exam: Exam): ExamQuestion | undefined =>
  exam.endedAt || secondsLeft(exam) === 0 ? undefined : exam.questions.find(isOpen);

export const isOver = (exam: Exam): boolean => openQuestion(exam) === undefined;
