import type { Catalogue } from '../../../catalogue/catalogue.ts';
import { defaultFaultCount, mysteryOf } from '../../../catalogue/mystery.ts';
import { tracksOf } from '../../../catalogue/tracks.ts';
import { readHistory } from '../../../debrief/history.ts';
import { type Learning, learningOf } from '../../../debrief/learning.ts';
import { historyFolder } from '../../../drill/store/current.ts';
import { escapeControls } from '../../../util/text.ts';
import type { CommandContext } from '../../context.ts';

/** Reads the player's progress from the drill history. Unreadable logs are reported, and counted in `unread`. */
export function readLearning({ home }: CommandContext, catalogue: Catalogue): Learning & { unread: number } {
  const { drills, problems } = readHistory(historyFolder(home));
  for (const { message, next } of problems) console.error(escapeControls(`faultdrill: ${message} ${next}`));
  const tracks = tracksOf(
    catalogue.builtIn.filter((scenario) => catalogue.all.includes(scenario)),
    catalogue.own.map(({ scenario }) => scenario),
  );
  const known = [...catalogue.all, mysteryOf([], defaultFaultCount)];
  return { ...learningOf(tracks, known, drills), unread: problems.length };
}
