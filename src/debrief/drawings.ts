import { html } from 'hono/html';
import { clock } from '../util/text.ts';
import type { Debrief } from './debrief.ts';
import type { Html } from './markup.ts';
import { pathOf } from './request-path.ts';
import type { TimelineEntry } from './timeline.ts';

const [width, left, right, laneHeight, top] = [900, 100, 28, 34, 44];
const lanes: [string, TimelineEntry['kind'][]][] = [
  ['Looked', ['look', 'command']],
  ['Changed', ['change', 'repository', 'reset']],
  ['Pod or node', ['pod', 'node']],
  ['Hints', ['hint', 'solve']],
  ['Verified', ['verify']],
];

/**
 * Draws each timeline entry as a mark in its lane, below a bar that shows each outage. Shapes and words carry the same
 * information as the colours.
 */
export function timelineDrawing({ timeline, outages }: Debrief): Html {
  const end = Math.max(10, timeline.findLast(({ kind }) => kind !== 'stop')?.seconds ?? 0) * 1.04;
  const x = (seconds: number) => Math.round(left + (seconds / end) * (width - left - right));
  const span = (state: 'up' | 'down', from: number, to: number) =>
    html`<rect class="${state}" x="${x(from)}" y="6" width="${Math.max(2, x(to) - x(from))}" height="24"><title>${state} from ${clock(from)}</title></rect>
    ${x(to) - x(from) > 50 && html`<text class="on-strip" x="${x(from) + 8}" y="23">${state}</text>`}`;
  const bar = outages.flatMap(({ from, to }, index) => [
    span('down', from, to ?? end),
    to !== null && span('up', to, outages[index + 1]?.from ?? end),
  ]);
  const bottom = top + lanes.length * laneHeight;
  const step =
    [2, 5, 15, 30, 60, 120, 300, 600, 1800].find((seconds) => end / seconds <= 9) ?? Math.ceil(end / 9 / 3600) * 3600;
  const ticks = Array.from({ length: Math.floor(end / step) + 1 }, (_tick, index) => index * step);

  const laneOf = ([name, kinds]: (typeof lanes)[number], index: number) => {
    const y = top + (index + 0.5) * laneHeight;
    const marks = timeline
      .filter(({ kind }) => kinds.includes(kind))
      .map((entry) => markOf(entry, x(entry.seconds), y));
    return html`<text x="0" y="${y + 4}">${name}</text><line class="lane" x1="${left}" x2="${x(end)}" y1="${y}" y2="${y}"/>${marks}`;
  };
  return html`<svg viewBox="0 0 ${width} ${bottom + 26}" role="img" aria-label="A chart of the timeline. The table below has the same content.">
    <text x="0" y="23">Traffic</text>
    ${bar}
    ${ticks.map((tick) => html`<line class="lane" x1="${x(tick)}" x2="${x(tick)}" y1="${top}" y2="${bottom}"/><text x="${x(tick)}" y="${bottom + 18}" text-anchor="middle">${clock(tick)}</text>`)}
    ${lanes.map(laneOf)}
  </svg>
  <p class="key">★ first look at the culprit · ■ change · □ change that was not part of the fix · $ command in a pod or on a node · ◆ hint · ✓ solved · △ workaround · ✗ broken</p>`;
}

function markOf({ seconds, kind, text, note }: TimelineEntry, x: number, y: number): Html {
  const verdicts: Record<string, [string, string]> = {
    solved: ['✓', 'good'],
    workaround: ['△', 'warn'],
    broken: ['✗', 'bad'],
  };
  const others: Partial<Record<TimelineEntry['kind'], [string, string]>> = {
    look: ['•', 'plain'],
    command: ['•', 'plain'],
    change: note ? ['□', 'bad'] : ['■', 'accent'],
    repository: ['■', 'accent'],
    pod: ['$', 'accent'],
    node: ['$', 'accent'],
    reset: ['↺', 'plain'],
    verify: verdicts[text] ?? ['?', 'plain'],
  };
  const [glyph, tone] = (note?.includes('culprit') ? ['★', 'warn'] : others[kind]) ?? ['◆', 'warn'];
  return html`<text class="mark ${tone}" x="${x}" y="${y + 6}"><title>${clock(seconds)} ${text}</title>${glyph}</text>`;
}

/** The request's path, with each broken hop marked. */
export function pathDrawing({ layers }: Debrief): Html {
  const path = pathOf(layers.map(({ hop }) => hop));
  const pitch = width / path.length;
  const boxes = path.map(({ hop, name, broken }, index) => {
    const x = Math.round(index * pitch) + 2;
    const boxWidth = Math.round(pitch) - 24;
    const causes = layers.flatMap((layer, number) => (layer.hop === hop ? [number + 1] : []));
    return html`<rect class="hop ${broken ? 'broken' : ''}" x="${x}" y="4" width="${boxWidth}" height="40" rx="6"/>
      <text class="${broken ? 'bad strong' : ''}" x="${x + boxWidth / 2}" y="29" text-anchor="middle">${name}</text>
      ${index < path.length - 1 && html`<text x="${x + boxWidth + 12}" y="29" text-anchor="middle">→</text>`}
      ${broken && html`<text class="bad strong" x="${x + boxWidth / 2}" y="64" text-anchor="middle">✗ ${layers.length > 1 ? `cause ${causes.join(', ')}` : 'broke here'}</text>`}`;
  });
  const description = path.map(({ name, broken }) => (broken ? `${name} (broken)` : name)).join(', ');
  return html`<svg viewBox="0 0 ${width} 72" role="img" aria-label="The request's path: ${description}">${boxes}</svg>`;
}
