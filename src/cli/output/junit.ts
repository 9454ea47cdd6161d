import { html } from 'hono/html';
import { renderMarkup } from '../../debrief/markup.ts';

export interface TestCase {
  group: string;
  name: string;
  seconds?: number;
  /** It is missing if the case has passed. */
  result?: { tag: 'failure' | 'error' | 'skipped'; type: string; message: string; details?: string };
  remarks?: string;
}

export function junitXml(suite: string, cases: TestCase[]): string {
  const count = (wanted: string) => cases.filter(({ result }) => result?.tag === wanted).length;
  const lines = cases.map(({ group, name, seconds, result, remarks }) => {
    const { tag, type, message, details } = result ?? {};
    const outcome =
      tag === 'skipped'
        ? html`<skipped message="${message}"/>`
        : tag && html`<${tag} type="${type}" message="${message}">${details}</${tag}>`;
    const time = seconds !== undefined && html` time="${seconds}"`;
    return html`<testcase classname="${group}" name="${name}"${time}>${outcome}${remarks && html`<system-out>${remarks}</system-out>`}</testcase>\n`;
  });
  const skipped = count('skipped') > 0 && html` skipped="${count('skipped')}"`;
  return renderMarkup(html`<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="${suite}" tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}"${skipped}>
${lines}</testsuite></testsuites>`);
}
