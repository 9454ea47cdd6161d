import { readFileSync } from 'node:fs';
import { html, raw } from 'hono/html';
import { clock } from '../util/text.ts';
import type { Debrief, Diff, FaultDebrief } from './debrief.ts';
import { noFix, otherChangesOf, yourFixOf } from './diffs.ts';
import { pathDrawing, timelineDrawing } from './drawings.ts';
import { codeSpans } from './escape.ts';
import { type Html, renderMarkup } from './markup.ts';
import { summaryOf } from './summary.ts';
import { entryText } from './timeline.ts';

export const proseHtml = (text: string): Html =>
  html`${codeSpans(text).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part))}`;

const lineClasses: Record<string, string> = { '+': 'added', '-': 'removed' };

export function diffList(diffs: Diff[], otherwise: string): Html {
  const linesOf = (diff: string) =>
    diff.split('\n').map((line) => html`<span class="${lineClasses[line.charAt(0)] ?? ''}">${line}</span>\n`);
  return diffs.length > 0
    ? html`${diffs.map(({ title, diff }) => html`<p><strong>${title}</strong></p>${diff && html`<pre>${linesOf(diff)}</pre>`}`)}`
    : html`<p>${otherwise}</p>`;
}

/** A self-contained page, with no scripts and no external resources. */
export function pageOf(title: string, body: Html): string {
  return renderMarkup(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${raw(readFileSync(new URL('page.css', import.meta.url), 'utf8'))}</style>
${body}
</html>`);
}

export const debriefHtml = (debrief: Debrief): string => pageOf(`Debrief: ${debrief.title}`, debriefBody(debrief));

export function debriefBody(debrief: Debrief): Html {
  const { title, startedAt, timeline, layers, limits, over } = debrief;
  const rows = timeline.map(
    (entry) =>
      html`<tr><td>${clock(entry.seconds)}</td><td>${entry.kind}</td><td>${entryText(entry)}${entry.note && html` <strong>← ${entry.note}</strong>`}</td></tr>\n`,
  );
  return html`<p class="kicker">faultdrill debrief · ${startedAt.slice(0, 16).replace('T', ' ')} UTC</p>
<h1>${title}</h1>
<dl>${summaryOf(debrief).map(([name, value]) => html`<dt>${name}</dt><dd>${proseHtml(value)}</dd>`)}</dl>
${layers.length > 0 && html`<h2>The request's path</h2>${pathDrawing(debrief)}`}
<h2>Timeline</h2>
${timelineDrawing(debrief)}
<table><thead><tr><th>Time</th><th>Kind</th><th>What</th></tr></thead><tbody>${rows}</tbody></table>
${over && html`<h2>Changes that were not part of the fix</h2>${diffList(otherChangesOf(debrief), 'None.')}`}
${debrief.diagnosis && html`<h2>Your diagnosis</h2><p class="typed">${debrief.diagnosis}</p>`}
${layers.map((layer, index) => layerHtml(layer, layers.length > 1 ? ` ${index + 1}` : ''))}
<h2>What this debrief does not show</h2>
<ul>${limits.map((limit) => html`<li>${proseHtml(limit)}</li>`)}</ul>`;
}

function layerHtml(layer: FaultDebrief, number: string): Html {
  const { lesson, fixes } = layer;
  return html`<h2>Cause${number}</h2>
<p>${proseHtml(lesson.cause)}</p>
<h3>Why the usual checks missed it</h3>
<p>${proseHtml(lesson.blindSpot)}</p>
<div class="beside">
<section><h3>Your fix</h3>${diffList(yourFixOf(layer), noFix)}</section>
<section><h3>The fixes compared</h3>${fixes.map(({ title, tradeoff, run }) => html`<p><strong>${title}.</strong> ${proseHtml(tradeoff)}</p><pre>${run}</pre>`)}</section>
</div>
<h3>Prevention</h3>
<p>${proseHtml(lesson.prevention)}</p>
${lesson.docs && html`<p>Read more: <a href="${lesson.docs}" rel="noreferrer">${lesson.docs}</a></p>`}
${lesson.practice && html`<h3>Try it</h3>${lesson.practice.map(({ text, run }) => html`<p>${proseHtml(text)}</p><pre>${run}</pre>`)}`}`;
}
