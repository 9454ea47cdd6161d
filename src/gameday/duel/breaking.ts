// What a team can do while it breaks its own cluster.
import type { MenuFault } from '../../catalogue/duel/menu.ts';
import { breakRunningApp } from '../../drill/lifecycle/running-app.ts';
import { connectDrill, type RunningDrill } from '../../drill/running.ts';
import { withCommands } from '../../drill/verify/hint.ts';
import type { CurrentRound } from '../event/round.ts';
import { type BreakTexts, breakFields } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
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

/** Returns the duel, if the team may still change its break. */
export function requireBreaking(event: CurrentRound, team: Team): Duel {
  const { duel } = event;
  if (duel?.stage !== 'break' || event.isOver) throw notAllowed('It is not the time to break a cluster.');
  if (duel.recordOf(team.record).isHandedIn) throw notAllowed('Your break has been handed in.');
  return duel;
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
export async function pickFault(event: CurrentRound, team: Team, id: string): Promise<void> {
  const record = requireBreaking(event, team).recordOf(team.record);
  const fault = team.menu.find((each) => each.id === id);
  if (!event.isRunning) throw notAllowed('The round is not running.');
  if (!fault) throw notAllowed('That fault is not on the menu.');
  const { cause, ...texts } = await team.exclusively('picking', (drill) => applyMenuFault(drill, fault));
  for (const [field, text] of Object.entries(texts)) record.texts[field as keyof typeof texts] ||= text;
  if (!record.texts.cause.includes(cause)) record.texts.cause = `${record.texts.cause}\n${cause}`.trim();
  record.picked = [...new Set([...record.picked, id])];
  await event.save();
}

/** A break can be handed in while the clock is stopped too, so that a team can finish its texts when time is up. */
export async function handIn(event: CurrentRound, team: Team): Promise<void> {
  const duel = requireBreaking(event, team);
  const record = duel.recordOf(team.record);
  const empty = breakFields.filter((field) => !record.texts[field].trim()).map((field) => fieldNames[field]);
  if (empty.length > 0) throw notAllowed(`Write ${new Intl.ListFormat('en-GB').format(empty)} first.`);
  await team.exclusively('handing-in', async (drill) => {
    // The fixers will not get these processes, so the break must hold without them.
    await team.terminal.endNodeSessions();
    const verdict = await judge(drill, duel.app, record.files);
    if (typeof verdict === 'string') throw notAllowed(`Not handed in. ${verdict}`);
    record.isHandedIn = true;
    await Promise.all([team.endAccess(), event.save()]);
  });
}
