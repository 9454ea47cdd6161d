import type { Catalogue } from '../../../catalogue/catalogue.ts';
import { mystery, usualFaults } from '../../../catalogue/mystery.ts';
import { tracks } from '../../../catalogue/tracks.ts';
import { readHistory } from '../../../debrief/history.ts';
import { type Learning, learningOf } from '../../../debrief/learning.ts';
import { historyFolder } from '../../../drill/store/current.ts';
import { inert } from '../../../util/text.ts';
import type { CommandContext } from '../../context.ts';

/** How far this home's player has come. Logs that cannot be read are named, and counted in `unread`. */
export function learningIn({ home }: CommandContext, catalogue: Catalogue): Learning & { unread: number } {
  const { drills, problems } = readHistory(historyFolder(home));
  for (const { message, next } of problems) console.error(inert(`faultdrill: ${message} ${next}`));
  const own = { id: 'own', title: 'Your own scenarios', steps: catalogue.own.map(({ scenario }) => scenario.id) };
  const known = [...catalogue.all, mystery(usualFaults, 0)];
  return { ...learningOf([...tracks, own], known, drills), unread: problems.length };
}
