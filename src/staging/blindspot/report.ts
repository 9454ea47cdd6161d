// The one-page report for the person who must approve a new check. It is Markdown or HTML, with the same content.
import { html } from 'hono/html';
import { codeSpans, fenced, markdown, markdownTable } from '../../debrief/escape.ts';
import { pageOf } from '../../debrief/html.ts';
import { capitalized } from '../../util/text.ts';
import { conclusionOf, missedFaults, namedGates, skippedNotes, type Table, tableOf } from './findings.ts';
import type { BlindspotResult } from './result.ts';

type Block = string | { heading: string } | { list: string[] } | { code: string } | Table;

const titleOf = ({ namespace, service, broken }: BlindspotResult): string =>
  `Would we notice if ${namespace}/${service} ${broken ? 'refused every request' : 'broke'}?`;

function method({ broken, mode, closed, context, at, restored }: BlindspotResult): string {
  const whose =
    mode === 'shadow' ? 'A copy of the Service was created, with the same pods and no clients. Its' : "The Service's";
  const what = broken
    ? `${whose} targetPort was set to ${closed}, where nothing listens, as happens when a sidecar is removed or a port is renumbered.`
    : 'Each fault was put into a shadow: a copy of the Service that has no clients, with small pods of its own that forward to the real one. The real Service was not changed.';
  return `On ${context}, ${at.slice(0, 16).replace('T', ' ')} UTC. ${what} ${restored.message}`;
}

function blocksOf(result: BlindspotResult, proposed: string | null): Block[] {
  const missed = missedFaults(result).map(
    ({ id, title, signals }) =>
      `${capitalized(title)} (${id}). \`check\` ${signals.check?.status === 'fail' ? 'noticed it' : 'missed it too'}.`,
  );
  return [
    conclusionOf(result),
    ...(missed.length > 0 ? [{ heading: 'What your gates miss' }, { list: missed }] : []),
    { heading: 'What was seen' },
    tableOf(result),
    ...skippedNotes(result),
    ...namedGates(result).flatMap(([name, code]) => [`${name} was:`, { code }]),
    "Readiness, endpoints and rollout status describe the pods. A port-forward to a pod goes straight to it. One to `svc/NAME` reads the Service's selector and targetPort, and then goes straight to one pod too. None of them sends a request through the Service.",
    { heading: 'What was done' },
    method(result),
    ...(proposed
      ? [
          { heading: 'What is proposed' },
          'Run this after every deploy, and fail the pipeline if it fails:',
          { code: proposed },
          'The check changes no existing object. It starts one unprivileged pod, which sends a few dozen requests and is then deleted. It needs permission to create Jobs in the namespace, and to read Services, EndpointSlices, pods and their logs.',
        ]
      : []),
  ];
}

export function markdownReport(result: BlindspotResult, proposed: string | null): string {
  const prose = (text: string) =>
    codeSpans(text)
      .map((part, index) => (index % 2 ? `\`${part}\`` : markdown(part)))
      .join('');
  const render = (block: Block) => {
    if (typeof block === 'string') return prose(block);
    if ('heading' in block) return `## ${block.heading}`;
    if ('list' in block) return block.list.map((item) => `- ${prose(item)}`).join('\n');
    return 'code' in block ? fenced(block.code) : markdownTable(block.head, block.rows);
  };
  return [`# ${markdown(titleOf(result))}`, ...blocksOf(result, proposed).map(render)].join('\n\n');
}

export function htmlReport(result: BlindspotResult, proposed: string | null): string {
  const prose = (text: string) => codeSpans(text).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
  const cell = (text: string) => html`<td class="${{ MISSED: 'very-weak', missed: 'weak' }[text] ?? ''}">${text}</td>`;
  const render = (block: Block) => {
    if (typeof block === 'string') return html`<p>${prose(block)}</p>\n`;
    if ('heading' in block) return html`<h2>${block.heading}</h2>\n`;
    if ('list' in block) return html`<ul>${block.list.map((item) => html`<li>${prose(item)}</li>`)}</ul>\n`;
    if ('code' in block) return html`<pre>${block.code}</pre>\n`;
    return html`<div class="scrolls" tabindex="0"><table class="matrix">
<thead><tr>${block.head.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
<tbody>${block.rows.map(([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map(cell)}</tr>\n`)}</tbody>
</table></div>\n`;
  };
  const title = titleOf(result);
  return pageOf(
    title,
    html`<p class="kicker">faultdrill blindspot</p>\n<h1>${title}</h1>\n${blocksOf(result, proposed).map(render)}`,
  );
}
