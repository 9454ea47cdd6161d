// What a team can do while it breaks its own cluster.
import { z } from 'zod';
import type { MenuFault } from '../../catalogue/duel/menu.ts';
import { breakRunningApp } from '../../drill/lifecycle/running-app.ts';
import { connectDrill, type RunningDrill } from '../../drill/running.ts';
import { withCommands } from '../../drill/verify/hint.ts';
import { validBody } from '../bad-request.ts';
import { type BreakTexts, breakFields } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
import type { CurrentRound } from '../team/current-round.ts';
import { longestText } from '../team/edits.ts';
import { editSchema, SharedText } from '../team/shared-text.ts';
import type { Team } from '../team/team.ts';
import type { Duel } from './duel.ts';
import { judge } from './judge.ts';

const fieldNames: BreakTexts = {
  page: 'the page',
  hint1: 'hint 1',
  hint2: 'hint 2',
  hint3: 'hint 3',
  cause: 'the cause',
};

export function breakingActions(duel: Duel, event: CurrentRound) {
  const whileBreaking = (action: (team: Team, body: unknown) => Promise<object>) => (team: Team, body: unknown) => {
    if (duel.stage !== 'break' || event.isOver) throw notAllowed('It is not the time to break a cluster.');
    if (duel.recordOf(team.record).isHandedIn) throw notAllowed('Your break has been handed in.');
    return action(team, body);
  };
  return {
    'break/text': whileBreaking(async (team, body) => {
      const place = z.object({ field: z.enum(breakFields), round: z.literal(duel.round + 1).optional() });
      const text = breakText(duel, team, validBody(place, body).field).edit(validBody(editSchema, body));
      return { text };
    }),
    'break/fault': whileBreaking(async (team, body) => {
      if (!event.isRunning) throw notAllowed('The round is not running.');
      await pickFault(duel, team, validBody(z.object({ fault: z.string() }), body).fault);
      return {};
    }),
    'break/hand-in': whileBreaking((team) => handIn(duel, team).then(() => ({}))),
  };
}

export const breakText = (duel: Duel, { record }: Team, field: keyof BreakTexts): SharedText =>
  new SharedText(duel.attemptOf(record, 'fix'), field, duel.recordOf(record).texts);

const menus = new WeakMap<RunningDrill, MenuFault[]>();

/** The faults that the team may pick while it breaks its cluster. */
export function menuOf(duel: Duel, { drill }: Team): MenuFault[] {
  if (!drill || duel.stage !== 'break') return [];
  if (!menus.has(drill)) menus.set(drill, duel.app.menu(drill.plan.params));
  return menus.get(drill) ?? [];
}

/** Puts a fault into the running app, and returns the texts that describe it. */
export async function applyMenuFault(drill: RunningDrill, { make }: MenuFault): Promise<BreakTexts> {
  const { environment, plan, shell } = drill;
  const scenario = { ...plan.scenario, faults: [make] };
  const broken = connectDrill(environment, { ...plan.params, scenario }, () => shell);
  await breakRunningApp(broken);
  const [fault] = broken.plan.faults;
  const [hint1 = '', hint2 = '', hint3 = ''] = fault?.hints.map(({ text, run }) => withCommands(text, run)) ?? [];
  const page = 'PAGE: Requests have been failing for a few minutes. Nobody has said that they changed anything.';
  return { page, hint1, hint2, hint3, cause: fault?.lesson.cause ?? '' };
}

/** The fault's texts go into the fields that the team has left empty. */
async function pickFault(duel: Duel, team: Team, id: string): Promise<void> {
  const record = duel.recordOf(team.record);
  const fault = menuOf(duel, team).find((each) => each.id === id);
  if (!fault) throw notAllowed('That fault is not on the menu.');
  const texts = await team.change('picking', (drill) => applyMenuFault(drill, fault));
  const { cause } = record.texts;
  texts.cause = cause.includes(texts.cause) ? cause : `${cause}\n${texts.cause}`.trim();
  for (const field of breakFields)
    if (field === 'cause' || !record.texts[field])
      breakText(duel, team, field).edit({ text: texts[field].slice(0, longestText) });
  record.picked = [...new Set([...record.picked, id])];
}

/** A break can be handed in while the clock is stopped too, so that a team can finish its texts when time is up. */
async function handIn(duel: Duel, team: Team): Promise<void> {
  const record = duel.recordOf(team.record);
  const empty = breakFields.filter((field) => !record.texts[field].trim()).map((field) => fieldNames[field]);
  if (empty.length > 0) throw notAllowed(`Write ${new Intl.ListFormat('en-GB').format(empty)} first.`);
  await team.change('handing-in', async (drill) => {
    // The fixers will not get these processes, so the break must hold without them.
    await team.terminal.endNodeSessions();
    const verdict = await judge(drill, duel.app, record.files);
    if (typeof verdict === 'string') throw notAllowed(`Not handed in. ${verdict}`);
    record.isHandedIn = true;
    await team.endAccess();
  });
}
