import { isCancel, select } from '@clack/prompts';
import type { Learning } from '../../debrief/learning.ts';
import { escapeControls } from '../../util/text.ts';

/** The player chose to continue the current drill. */
export const resume = Symbol('resume');
const browse = Symbol('browse');

/**
 * Asks what to play. Returns a scenario's id, `resume`, or another symbol if the player cancels.
 * The menu shows only titles, because an id names the fault.
 */
export async function chooseDrill({ next, tracks }: Learning, unsolvedTitle?: string): Promise<string | symbol> {
  const first = await select<string | symbol>({
    message: 'What would you like to play?',
    options: [
      ...(unsolvedTitle !== undefined ? [{ value: resume, label: `Continue: ${escapeControls(unsolvedTitle)}` }] : []),
      {
        value: next.id,
        label: `Next: ${escapeControls(next.title)}`,
        hint: `${next.track}, about ${next.minutes} min`,
      },
      { value: browse, label: 'Choose from the tracks' },
      ...(next.id === 'mystery' ? [] : [{ value: 'mystery', label: 'A mystery outage' }]),
    ],
  });
  if (first !== browse) return first;
  const options = tracks.map((track) => ({
    value: track,
    label: track.title,
    hint: `${track.solved} of ${track.steps.length} solved`,
  }));
  const track = await select({ message: 'Which track?', options });
  if (isCancel(track)) return track;
  return select({
    message: 'Which outage?',
    initialValue: track.steps.find(({ solved }) => !solved)?.id,
    options: track.steps.map(({ id, title, minutes, solved }) => ({
      value: id,
      label: escapeControls(title) + (solved ? ' (solved)' : ''),
      hint: `about ${minutes} min`,
    })),
  });
}
