import type { Debrief, FaultDebrief } from '../../debrief/debrief.ts';
import { describeChange } from '../../debrief/describe.ts';
import { pathOf } from '../../debrief/request-path.ts';
import { summaryOf } from '../../debrief/summary.ts';
import { withCommands } from '../../drill/verify/hint.ts';
import { clock, escapeControls } from '../../util/text.ts';
import { paint, prose, table, wrap } from './print.ts';

const heading = (text: string): string => `\n${paint('bold', escapeControls(text))}`;

export function debriefText(debrief: Debrief): string {
  const timeline = debrief.timeline.map(({ seconds, kind, text, note }) => [
    clock(seconds),
    kind,
    note ? `${text}  ← ${note}` : text,
  ]);
  const unrelated = debrief.unrelatedChanges.map((change) => `- ${wrap(describeChange(change), 2)}`);
  return [
    heading(`Debrief: ${debrief.title}`),
    table(summaryOf(debrief)),
    heading('Timeline'),
    table(timeline),
    ...(unrelated.length > 0 ? [heading('Changes that were not part of the fix'), ...unrelated] : []),
    ...debrief.layers.flatMap((layer, index) => layerText(layer, debrief.layers.length > 1 ? ` ${index + 1}` : '')),
    heading('What this debrief does not show'),
    prose(debrief.limits.map((limit) => `- ${limit}`).join('\n')),
  ].join('\n');
}

function layerText({ lesson, hop, yourChanges, fixes }: FaultDebrief, number: string): string[] {
  const path = pathOf([hop]).map(({ name, broken }) => (broken ? `[✗ ${name}]` : name));
  const yours = yourChanges.map((change) => `- ${wrap(describeChange(change), 2)}`);
  return [
    heading(`Cause${number}`),
    prose(`${lesson.cause}\n\n${path.join(' → ')}`),
    heading('Why the usual checks missed it'),
    prose(lesson.blindSpot),
    heading('Your fix'),
    ...(yours.length > 0 ? yours : ['No change was made through the API server.']),
    heading('The fixes compared'),
    prose(fixes.map(({ title, tradeoff, run }) => withCommands(`${title}. ${tradeoff}`, run)).join('\n\n')),
    heading('Prevention'),
    prose(lesson.prevention),
    ...(lesson.practice
      ? [heading('Try it'), prose(lesson.practice.map(({ text, run }) => withCommands(text, run)).join('\n\n'))]
      : []),
  ];
}
