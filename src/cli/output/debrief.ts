import type { Debrief, Diff, FaultDebrief } from '../../debrief/debrief.ts';
import { noFix, otherChangesOf, yourFixOf } from '../../debrief/diffs.ts';
import { debriefHtml } from '../../debrief/html.ts';
import { debriefMarkdown } from '../../debrief/markdown.ts';
import { replayCommand } from '../../debrief/replay.ts';
import { pathOf } from '../../debrief/request-path.ts';
import { summaryOf } from '../../debrief/summary.ts';
import { entryText } from '../../debrief/timeline.ts';
import { withCommands } from '../../drill/verify/hint.ts';
import { clock, escapeControls, toJson } from '../../util/text.ts';
import { paint, prose, table, wrap } from './print.ts';

const heading = (text: string): string => `\n${paint('bold', escapeControls(text))}`;

export const debriefFormats = { text: debriefText, md: debriefMarkdown, html: debriefHtml, json: toJson };

function debriefText(debrief: Debrief): string {
  const timeline = debrief.timeline.map((entry) => [
    clock(entry.seconds),
    entry.kind,
    entryText(entry) + (entry.note ? `  ← ${entry.note}` : ''),
  ]);
  const unrelated = otherChangesOf(debrief).map(diffText);
  return [
    heading(`Debrief: ${debrief.title}`),
    table(summaryOf(debrief), debrief.replay ? [replayCommand(debrief.replay)] : []),
    heading('Timeline'),
    table(timeline),
    ...(unrelated.length > 0 ? [heading('Changes that were not part of the fix'), ...unrelated] : []),
    ...(debrief.diagnosis ? [heading('Your diagnosis'), wrap(debrief.diagnosis)] : []),
    ...debrief.layers.flatMap((layer, index) => layerText(layer, debrief.layers.length > 1 ? ` ${index + 1}` : '')),
    heading('What this debrief does not show'),
    prose(debrief.limits.map((limit) => `- ${limit}`).join('\n')),
  ].join('\n');
}

function diffText({ title, diff }: Diff): string {
  const painted = (line: string) => (/^[+-]/.test(line) ? paint(line.startsWith('+') ? 'green' : 'red', line) : line);
  return [wrap(title), ...(diff ? escapeControls(diff).split('\n') : []).map((line) => `    ${painted(line)}`)].join(
    '\n',
  );
}

function layerText(layer: FaultDebrief, number: string): string[] {
  const { lesson, hop, fixes } = layer;
  const path = pathOf([hop]).map(({ name, broken }) => (broken ? `[✗ ${name}]` : name));
  const yours = yourFixOf(layer).map(diffText);
  return [
    heading(`Cause${number}`),
    prose(`${lesson.cause}\n\n${path.join(' → ')}`),
    heading('Why the usual checks missed it'),
    prose(lesson.blindSpot),
    heading('Your fix'),
    ...(yours.length > 0 ? yours : [noFix]),
    heading('The fixes compared'),
    prose(fixes.map(({ title, tradeoff, run }) => withCommands(`${title}. ${tradeoff}`, run)).join('\n\n')),
    heading('Prevention'),
    prose(withCommands(`${lesson.prevention}${lesson.docs ? ' Read more:' : ''}`, lesson.docs)),
    ...(lesson.practice
      ? [heading('Try it'), prose(lesson.practice.map(({ text, run }) => withCommands(text, run)).join('\n\n'))]
      : []),
  ];
}
