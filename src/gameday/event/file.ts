import { z } from 'zod';
import { defaultHintCosts } from '../../debrief/score.ts';
import { visible } from '../../util/text.ts';
import { displayName, largestUserFile, list, mapping, readUserFile, wholeNumber } from '../../util/user-file.ts';

export const fileLimits = { bytes: largestUserFile, teams: 100, rounds: 50, name: 60, minutes: 1440 };

/** The pages show the clock in seconds, and traffic is measured about once a second. */
export const leastMinutes = 0.05;

const name = displayName(fileLimits.name);

/** "20", "20 min", "1.5h" or "1h30m". "1:30" is rejected, because it could mean hours or minutes. */
function minutesIn(text: string): number {
  const [, hours = 0, minutes = 0] =
    /^(?:([\d.]+) ?h(?:ours?|rs?)?)? ?(?:([\d.]+) ?(?:m|mins?|minutes?)?)?$/i.exec(text.trim()) ?? [];
  return Number(hours) * 60 + Number(minutes);
}

const minutes = z
  .string()
  .refine((text) => minutesIn(text) > 0 && minutesIn(text) <= fileLimits.minutes, {
    error: ({ input }) => `"${input}" is not a time. Write minutes, up to ${fileLimits.minutes}, such as 20 or 1h30m.`,
  })
  .refine((text) => !(minutesIn(text) > 0 && minutesIn(text) < leastMinutes), {
    error: ({ input }) =>
      `"${input}" minutes is less than ${leastMinutes * 60} seconds. Write a longer time, such as 20.`,
  })
  .transform(minutesIn);

const defaultBreakMinutes = 10;

const round = mapping(
  {
    scenario: z.string().trim().optional(),
    duel: z.string().trim().toLowerCase().optional(),
    breakMinutes: minutes.optional(),
    minutes,
    seed: wholeNumber(0, 2 ** 32 - 1).optional(),
    faults: wholeNumber(1, 6).optional(),
    pool: z.string().trim().optional(),
    hintCosts: z
      .array(wholeNumber(0, 100))
      .length(4, 'must have four numbers, one for each hint.')
      .default(defaultHintCosts),
  },
  'must have a scenario and minutes.',
).transform((given, context) => {
  const { scenario, duel } = given;
  const refuse = (key: string, message: string) => context.addIssue({ code: 'custom', path: [key], message });
  if (duel === undefined) {
    if (scenario === undefined) refuse('scenario', 'is missing.');
    if (given.breakMinutes !== undefined)
      refuse('breakMinutes', 'is only for a duel. Leave it out, or write `duel: APP`.');
    return { ...given, scenario: scenario ?? '' };
  }
  for (const key of ['scenario', 'faults', 'pool'] as const)
    if (given[key] !== undefined) refuse(key, 'cannot be in a duel, where the teams make the faults. Leave it out.');
  return { breakMinutes: defaultBreakMinutes, ...given, scenario: `duel-${duel}` };
});

const team = z.preprocess((value) => (value as { name?: unknown } | null)?.name ?? value, name);

const eventSchema = mapping(
  { name, teams: list(team, fileLimits.teams), rounds: list(round, fileLimits.rounds) },
  'must have a name, teams and rounds.',
);

export type EventFile = z.output<typeof eventSchema>;
export type Round = EventFile['rounds'][number];

/** Reads an event file, and reports every mistake in it with its line. `checkRound` throws if a round cannot be played. */
export function readEventFile(file: string, checkRound: (round: Round) => void): EventFile {
  const { value, describe, mistakeIn, refuse } = readUserFile(file, {
    schema: eventSchema,
    noun: 'event',
    needs: 'must have a name, teams and rounds.',
    next: 'Nothing was created. `faultdrill gameday init` writes a valid example.',
  });
  const { teams, rounds } = value;
  const firstIndexOf = (each: string) =>
    teams.findIndex((other) => visible(other).toLowerCase() === visible(each).toLowerCase());
  refuse([
    ...teams.map(
      (each, index) =>
        firstIndexOf(each) < index &&
        describe(['teams', index], `there is already a team called "${teams[firstIndexOf(each)]}".`),
    ),
    ...rounds.map((each, index) => {
      const path = ['rounds', index, each.duel === undefined ? 'scenario' : 'duel'];
      return each.duel !== undefined && teams.length < 2
        ? describe(path, 'a duel needs two or more teams.')
        : mistakeIn(path, () => checkRound(each));
    }),
  ]);
  return value;
}
