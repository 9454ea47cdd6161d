import { randomBytes, randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type DrillDirectory, drillDirectory, type Home } from '../../cluster/home.ts';
import { drillDirectories } from '../../cluster/lifecycle/remove.ts';
import type { SharedCluster } from '../../environment/namespace/record.ts';
import { digest } from '../../util/digest.ts';
import { UsageProblem } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import type { EventFile, Round } from './file.ts';

/**
 * A `ready` round waits for the facilitator to start it. When time runs out, the round is `paused`, so that it can still
 * be extended. `ended` is the end of a round, and `finished` is the end of the event.
 */
export type Phase = 'ready' | 'running' | 'paused' | 'ended' | 'finished';

/** Whether real traffic gets through. */
export type TrafficStatus = 'up' | 'down' | 'unknown';

/** One team's attempt at one round. Times are seconds on the round's clock. */
export interface Attempt {
  /** The file name of the drill log. */
  log?: string;
  /** The traffic history: the time and the new status of every change. */
  strip: [number, TrafficStatus][];
  solvedAt?: number;
  diagnosis: string;
  /** By the name of a shared text, its edits. */
  edits?: Record<string, string>;
  /** In a duel, this attempt is the one at another team's break. The rest is here. */
  duel?: DuelRecord;
}

export const newAttempt = (): Attempt => ({ strip: [], diagnosis: '' });

export function attemptIn({ plays }: TeamRecord, round: number): Attempt {
  plays[round] ??= newAttempt();
  return plays[round];
}

/** The teams break their own cluster, fix another team's, and then mend their own if its fixers have failed. */
export type DuelStage = 'break' | 'fix' | 'prove';

export const breakFields = ['page', 'hint1', 'hint2', 'hint3', 'cause'] as const;
export type BreakTexts = Record<(typeof breakFields)[number], string>;

/** A team's own break. */
export interface DuelRecord {
  texts: BreakTexts;
  isHandedIn: boolean;
  /** The ids of the faults that the team took from the menu. */
  picked: string[];
  /** How many files each of the app's volumes had while it was healthy, by path. */
  files?: Record<string, number>;
  break: Attempt;
  prove: Attempt;
}

export interface TeamRecord {
  name: string;
  token: string;
  /** The token in a downloaded kubeconfig. It reaches only the cluster, and is dropped when a round ends. */
  kubeToken?: string;
  /** The team's attempts, by round. */
  plays: Attempt[];
}

export interface RoundRecord extends Round {
  /** The seed from the event file, or a random one if the file has none. */
  drawnSeed: number;
  /** For a mystery: the scenarios whose faults were drawn. A resumed event plays these again. */
  drawn?: string[];
  /** In a duel, the minutes that were added to its current stage. */
  addedMinutes: number;
  /** For a duel. It is missing until the fixing begins. */
  stage?: DuelStage;
  /** For a duel: the minutes that were added to the fixing, once that is over. */
  addedToFix?: number;
}

/** How long the teams have to fix the outage, with added time. */
export const secondsToFix = ({ minutes, addedMinutes, addedToFix = addedMinutes }: RoundRecord): number =>
  (minutes + addedToFix) * 60;

/** The contents of `event.json`. Together with the drill logs, this is everything that is needed to resume the event. */
export interface EventState {
  name: string;
  rounds: RoundRecord[];
  teams: TeamRecord[];
  tokens: { facilitator: string; scoreboard: string };
  round: number;
  phase: Phase;
  elapsed: number;
  /** A message without `team` is for all teams. One that was sent after its round had ended stays for the next. */
  messages: { text: string; round: number; team?: number; staysForNext?: boolean }[];
  port?: number;
  sharedCluster?: SharedCluster;
}

export const newToken = (): string => randomBytes(24).toString('base64url');

/** An event is identified by the path of its file. */
export const eventId = (file: string): string => digest(resolve(file)).slice(0, 6);

export const eventFolder = (home: Home, id: string): string => join(home.state, 'gamedays', id);

export function teamDirectory(home: Home, id: string, index: number): DrillDirectory {
  return {
    ...drillDirectory(home, `team-${id}-${index + 1}`),
    history: join(eventFolder(home, id), 'logs'),
    unattended: true,
  };
}

/** The directories of an event's teams that still exist. */
export const teamDirectories = (home: Home, id: string): DrillDirectory[] =>
  drillDirectories(home).flatMap(({ name }) => {
    const number = new RegExp(`^team-${id}-(\\d+)$`).exec(name)?.[1];
    return number ? teamDirectory(home, id, Number(number) - 1) : [];
  });

/** In the file, the shared cluster is stored under the key `lease`. */
type StoredState = Omit<EventState, 'sharedCluster'> & { lease?: SharedCluster };

export const saveState = (folder: string, { sharedCluster, ...state }: EventState): Promise<void> =>
  writeRecord<StoredState>(join(folder, 'event.json'), { ...state, lease: sharedCluster });

export function loadState(folder: string): EventState | undefined {
  const file = join(folder, 'event.json');
  const stored = readRecord<StoredState>(file);
  if (stored) {
    const { lease, ...state } = stored;
    return { ...state, sharedCluster: lease };
  }
  if (!existsSync(file)) return undefined;
  throw new UsageProblem(
    `${file} is damaged. It was not changed.`,
    'Add --fresh to archive it and start the event again.',
  );
}

/** The state for an event file. When an event resumes from `earlier`, only its name and its later rounds may have changed. */
export function stateFor({ name, teams, rounds }: EventFile, earlier?: EventState): EventState {
  const reached = earlier?.rounds.slice(0, earlier.round + 1) ?? [];
  const fileFields = (round?: Round) => [
    round?.scenario,
    round?.breakMinutes,
    round?.minutes,
    round?.seed,
    round?.faults,
    round?.pool,
    round?.hintCosts,
  ];
  const isUnchanged =
    isDeepStrictEqual(
      earlier?.teams.map((team) => team.name),
      teams,
    ) && reached.every((round, index) => isDeepStrictEqual(fileFields(round), fileFields(rounds[index])));
  if (earlier && !isUnchanged) {
    throw new UsageProblem(
      'This event has already started, but the file now has different teams, or a change to the current or an earlier round.',
      'Undo the change to resume the event, or add --fresh to start it again. The results so far are kept in both cases.',
    );
  }
  return {
    teams: teams.map((team) => ({ name: team, token: newToken(), plays: [] })),
    tokens: { facilitator: newToken(), scoreboard: newToken() },
    round: 0,
    phase: 'ready',
    elapsed: 0,
    messages: [],
    ...earlier,
    name,
    rounds: rounds.map(
      (round, index) => reached[index] ?? { ...round, drawnSeed: round.seed ?? randomInt(1, 100_000), addedMinutes: 0 },
    ),
  };
}
