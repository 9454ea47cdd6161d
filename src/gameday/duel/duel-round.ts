import { html } from 'hono/html';
import type { DuelApp } from '../../catalogue/duel/apps.ts';
import { pageOf } from '../../debrief/html.ts';
import { eventsOf } from '../../drill/store/events.ts';
import { trafficFlows } from '../../drill/store/verdict.ts';
import { nextHint } from '../../drill/verify/hint.ts';
import type { RoundKind, RoundOptions } from '../event/round-kind.ts';
import { notAllowed } from '../not-allowed.ts';
import { breakingActions } from './breaking.ts';
import { Duel } from './duel.ts';
import { revealOf } from './reveal.ts';
import { saveAsScenario } from './save.ts';
import { setUpStage } from './set-up.ts';
import { duelViews } from './views.ts';

/** A duel as a kind of round. */
export function duelRound(app: DuelApp, { event, ...options }: RoundOptions): RoundKind {
  const duel = new Duel({ app, ...options, save: () => event.save() });
  return {
    get stage() {
      const { stage, minutes } = duel;
      return { minutes, isJudged: stage !== 'break', hasPlannedFaults: false, isLast: stage === 'prove' };
    },
    get nextStage() {
      return duel.nextStage;
    },
    beginNextStage: () => duel.beginNextStage(),
    attemptOf: (team) => duel.attemptOf(team),
    ownerOfCluster: (team) => duel.ownerOfCluster(team),
    watchedBy: (team) => duel.watchedBy(team),
    selectionOn: (owner) => duel.selectionOn(owner),
    askedOf: (team) => duel.selectionOn(duel.breakersOf(team)),
    pointsOf: (team) => duel.pointsOf(team),
    setUp: (team) => setUpStage(duel, team),
    actions: breakingActions(duel, event),
    views: duelViews(duel, event),
    // A team has no access while its cluster changes hands, or once it has handed its break in.
    allowsAccess: (team, isSetUp) => isSetUp && !(duel.stage === 'break' && duel.recordOf(team).isHandedIn),
    async dueHint({ plan }, log) {
      if (duel.stage !== 'fix') throw notAllowed('There are no hints for your own break.');
      return nextHint({ fault: plan.faults[0] }, eventsOf(log.read(), 'hint'));
    },
    remarkOn: (report) => `Traffic ${trafficFlows(report) ? 'still flows' : 'fails'}. Hand your break in on your page.`,
    // The debrief also shows the team's own break, which others may still be fixing.
    hasDebrief: (_team, isOver) => isOver,
    debriefPage(team) {
      const { title } = app.scenario;
      const reveals = [duel.breakersOf(team.record), team.record].map((breakers) => revealOf(duel, breakers, team));
      return pageOf(`Debrief: ${title}`, html`<p class="kicker">faultdrill debrief</p><h1>${title}</h1>${reveals}`);
    },
    resultsOf: (team) =>
      html`<details><summary>The break of ${team.record.name}</summary>${revealOf(duel, team.record, team)}</details>`,
    saverOf: (team) => duel.breakOf(team.record) && ((folder) => saveAsScenario(duel, team, folder)),
  };
}
