import { clock, escapeControls } from '../util/text.ts';
import type { Debrief, Diff, FaultDebrief } from './debrief.ts';
import { noFix, otherChangesOf, yourFixOf } from './diffs.ts';
import { codeSpans, fenced, markdown, markdownTable } from './escape.ts';
import { pathOf } from './request-path.ts';
import { summaryOf } from './summary.ts';
import { entryText } from './timeline.ts';

const prose = (text: string): string =>
  codeSpans(text)
    .map((part, index) => (index % 2 ? `\`${escapeControls(part)}\`` : markdown(part)))
    .join('');
const diffList = (diffs: Diff[], otherwise: string): string =>
  diffs.flatMap(({ title, diff }) => [markdown(title), ...(diff ? [fenced(diff, 'diff')] : [])]).join('\n\n') ||
  otherwise;

/** The debrief in the form of a post-incident review. */
export function debriefMarkdown(debrief: Debrief): string {
  const { title, startedAt, timeline, layers, limits, over } = debrief;
  return [
    `# Post-incident review: ${markdown(title)}`,
    `A faultdrill drill, started ${markdown(startedAt)}.`,
    '## Summary',
    summaryOf(debrief)
      .map(([name, value]) => `- **${name}:** ${prose(value)}`)
      .join('\n'),
    '## Timeline',
    markdownTable(
      ['Time', 'Kind', 'What', 'Note'],
      timeline.map((entry) => [clock(entry.seconds), entry.kind, entryText(entry), entry.note ?? '']),
    ),
    ...(over ? ['## Changes that were not part of the fix', diffList(otherChangesOf(debrief), 'None.')] : []),
    ...(debrief.diagnosis ? ['## Your diagnosis', markdown(debrief.diagnosis)] : []),
    ...layers.flatMap((layer, index) => layerMarkdown(layer, layers.length > 1 ? ` ${index + 1}` : '')),
    '## What this review does not show',
    limits.map((limit) => `- ${prose(limit)}`).join('\n'),
  ].join('\n\n');
}

function layerMarkdown(layer: FaultDebrief, number: string): string[] {
  const { lesson, hop, fixes } = layer;
  return [
    `## Cause${number}`,
    prose(lesson.cause),
    pathOf([hop])
      .map(({ name, broken }) => (broken ? `**✗ ${name}**` : name))
      .join(' → '),
    '### Why the usual checks missed it',
    prose(lesson.blindSpot),
    '### Your fix',
    diffList(yourFixOf(layer), noFix),
    '### The fixes compared',
    ...fixes.flatMap(({ title, tradeoff, run }) => [`**${markdown(title)}.** ${prose(tradeoff)}`, fenced(run)]),
    '### Prevention',
    prose(lesson.prevention),
    ...(lesson.docs ? [`Read more: <${encodeURI(lesson.docs)}>`] : []),
    ...(lesson.practice
      ? ['### Try it', ...lesson.practice.flatMap(({ text, run }) => [prose(text), fenced(run)])]
      : []),
  ];
}
