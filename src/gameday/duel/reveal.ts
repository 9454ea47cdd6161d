// The debrief of one break: what the breakers did, beside what the fixers looked at.

import { html } from 'hono/html';
import type { Debrief } from '../../debrief/debrief.ts';
import { debriefBody, diffList } from '../../debrief/html.ts';
import type { Html } from '../../debrief/markup.ts';
import { entryText } from '../../debrief/timeline.ts';
import { clock } from '../../util/text.ts';
import type { TeamRecord } from '../event/state.ts';
import type { Team } from '../team/team.ts';
import type { Duel } from './duel.ts';

function timeline(debrief: Debrief | undefined, kinds: string[], otherwise: string): Html {
  const rows = (debrief?.timeline ?? [])
    .filter(({ kind }) => kinds.includes(kind))
    .map(
      (entry) =>
        html`<tr><td>${clock(entry.seconds)}</td><td>${entry.kind}</td><td>${entryText(entry)}${entry.note?.includes('culprit') && html` <strong>← ${entry.note}</strong>`}</td></tr>\n`,
    );
  return rows.length > 0 ? html`<table><tbody>${rows}</tbody></table>` : html`<p>${otherwise}</p>`;
}

/** Any team can read the logs, so `reader` may be any. */
export function revealOf(duel: Duel, breakers: TeamRecord, reader: Team): Html {
  const fixers = duel.fixersOf(breakers);
  const [captured, score] = [duel.breakOf(breakers), duel.pointsOf(breakers)];
  const title = html`<h2 class="duel"><bdi>${breakers.name}</bdi> broke it, and <bdi>${fixers.name}</bdi> had to fix it</h2>`;
  if (!captured || !score) return html`${title}<p>The round ended before the clusters were rotated.</p>`;

  const { picked, break: breaking, prove } = duel.recordOf(breakers);
  const [broke, fixed, proved] = [breaking, duel.attemptOf(fixers, 'fix'), prove].map((attempt) =>
    reader.debriefOf(attempt),
  );
  const actions = ['change', 'pod', 'node'];
  const byBreakers = captured.whyDrawn
    ? html`<p>${captured.whyDrawn} So a fault was drawn.</p>`
    : html`${picked.length > 0 && html`<p>From the menu: ${picked.join(', ')}.</p>`}${timeline(broke, actions, 'No command of theirs was recorded.')}`;
  return html`${title}
<dl><dt>The page</dt><dd class="typed">${captured.page}</dd><dt>The cause</dt><dd class="typed">${captured.cause}</dd>
<dt>The fixers' diagnosis</dt><dd class="typed">${fixed?.diagnosis ?? 'none'}</dd>
<dt>For the break</dt><dd>${score.points} points. ${score.why}</dd>
<dt>For the fix</dt><dd>${fixed?.score?.points ?? 0} points. ${fixed?.score?.parts.map(({ why }) => why).join(' ')}</dd></dl>
<div class="beside">
<section><h3>What the breakers did</h3>${byBreakers}${diffList(captured.diffs, 'No object was changed.')}</section>
<section><h3>What the fixers looked at</h3>${fixed && !fixed.audited && html`<p>A shared cluster has no audit log, so only their changes are known.</p>`}${timeline(fixed, ['look', 'command', 'hint', 'verify', 'reset', ...actions], 'Nothing was recorded.')}</section>
</div>
<h3>The breakers' hints</h3><ol>${captured.hints.map((text) => html`<li class="typed">${text}</li>`)}</ol>
${proved && html`<h3>How the breakers tried to mend it</h3>${timeline(proved, ['verify', ...actions], 'Nothing was recorded.')}`}
${fixed && html`<details><summary>The fixers' whole debrief</summary>${debriefBody({ ...fixed, replay: null })}</details>`}`;
}
