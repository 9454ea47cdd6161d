import { randomBytes, randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type DrillDirectory, drillDirectory, type Home } from '../../cluster/home.ts';
import type { SharedCluster } from '../../environment/namespace/record.ts';
import { digest } from '../../util/digest.ts';
import { exit, Problem } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import type { EventFile, Round } from './file.ts';

/** `ready` waits for the facilitator. Time running out pauses a round, so that it can still be extended. */
export type Phase = 'ready' | 'running' | 'paused' | 'ended' | 'finished';

/** Whether real traffic gets through. */
export type TrafficStatus = 'up' | 'down' | 'unknown';

/** One team's part in one round. Times are seconds on the round's clock. */
export interface Play {
  /** The name of its drill log. */
  log?: string;
  /** Each change of the light. */
  strip: [number, TrafficStatus][];
  solvedAt?: number;
  diagnosis: string;
}

export interface TeamRecord {
  name: string;
  token: string;
  plays: Play[];
}

export interface RoundRecord extends Round {
  drawnSeed: number;
  /** For a mystery: the scenarios whose faults were drawn. A resumed event plays these again. */
  drawn?: string[];
  addedMinutes: number;
}

/** All that must outlive the process, beside the drill logs. */
export interface EventState {
  name: string;
  rounds: RoundRecord[];
  teams: TeamRecord[];
  tokens: { facilitator: string; scoreboard: string };
  round: number;
  phase: Phase;
  elapsed: number;
  /** Without `team`, for all. */
  messages: { text: string; round: number; team?: number }[];
  port?: number;
  sharedCluster?: SharedCluster;
}

export const newToken = (): string => randomBytes(24).toString('base64url');

/** An event is known by the path of its file. */
export const eventId = (file: string): string => digest(resolve(file)).slice(0, 6);

export const eventFolder = (home: Home, id: string): string => join(home.state, 'gamedays', id);

export function teamDirectory(home: Home, id: string, index: number): DrillDirectory {
  return {
    ...drillDirectory(home, `team-${id}-${index + 1}`),
    history: join(eventFolder(home, id), 'logs'),
    unattended: true,
  };
}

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
  throw new Problem(
    `${file} is damaged, and is left as it is.`,
    'Add --fresh to set it aside and begin anew.',
    exit.usage,
  );
}

/** The state for this file. Of an event under way, the name and the rounds still to come may have been edited. */
export function stateFor({ name, teams, rounds }: EventFile, earlier?: EventState): EventState {
  const settled = earlier?.rounds.slice(0, earlier.round + 1) ?? [];
  const asWritten = (round?: Round) => [
    round?.scenario,
    round?.minutes,
    round?.seed,
    round?.faults,
    round?.pool,
    round?.hintCosts,
  ];
  const isSame =
    isDeepStrictEqual(
      earlier?.teams.map((team) => team.name),
      teams,
    ) && settled.every((round, index) => isDeepStrictEqual(asWritten(round), asWritten(rounds[index])));
  if (earlier && !isSame) {
    throw new Problem(
      'This event is under way, and its teams, or a round that has been set up, have changed in the file.',
      'Put them back to resume it, or add --fresh to begin anew. Its results so far are kept either way.',
      exit.usage,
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
      (round, index) => settled[index] ?? { ...round, drawnSeed: round.seed ?? randomInt(1, 100_000), addedMinutes: 0 },
    ),
  };
}
