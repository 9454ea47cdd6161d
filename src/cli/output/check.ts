import { html } from 'hono/html';
import { renderMarkup } from '../../debrief/markup.ts';
import type { CheckReport, Hop, HopName, ServiceReport } from '../../staging/check/result.ts';
import { toJson } from '../../util/text.ts';
import { paint, prose, wrap } from './print.ts';

const titles: Record<HopName, string> = {
  dns: 'DNS',
  service: 'Service',
  endpoints: 'EndpointSlice',
  pods: "Pod's port",
  'node-port': 'NodePort',
  ingress: 'Ingress',
};
const marks = {
  pass: ['green', 'pass'],
  fail: ['red', 'FAIL'],
  unknown: ['yellow', ' ?  '],
  skipped: ['dim', ' -  '],
} as const;
const mark = (status: Hop['status']): string => paint(marks[status][0], marks[status][1]);

function pathOf(hops: Hop[]): string {
  const labels = hops.map(({ name, broken }) =>
    broken ? paint(['red', 'bold'], `[✗ ${titles[name]}]`) : titles[name],
  );
  const rows = hops.map(
    ({ name, status, detail }) => `      ${mark(status)}  ${titles[name].padEnd(15)}${wrap(detail, 27)}`,
  );
  return [`      ${labels.join(' → ')}`, ...rows].join('\n');
}

function serviceText({ namespace, name, status, cause, message, fix, hops }: ServiceReport): string {
  const heading = `${mark(status)}  ${paint('bold', `${namespace}/${name}`)}${cause ? `: ${cause}` : ''}\n      ${wrap(message, 6)}`;
  if (status === 'pass') return heading;
  const ports = [...new Set(hops.filter(({ broken }) => broken).map(({ port }) => port))];
  const [advice, command] = fix?.split('\n') ?? [];
  return [
    heading,
    ...ports.map((port) => pathOf(hops.filter((hop) => hop.port === port))),
    ...(advice
      ? [
          `      ${wrap(`${status === 'fail' ? 'Fix' : 'Next'}: ${advice}`, 6)}${command ? `\n      ${prose(`    ${command}`)}` : ''}`,
        ]
      : []),
  ].join('\n\n');
}

function text({ services }: CheckReport): string {
  const count = (wanted: string) => services.filter(({ status }) => status === wanted).length;
  return `${services.map(serviceText).join('\n')}\n\ncheck: ${count('pass')} passed, ${count('fail')} failed, ${count('unknown')} unknown`;
}

function junit({ services }: CheckReport): string {
  const count = (wanted: string) => services.filter(({ status }) => status === wanted).length;
  const cases = services.map(({ namespace, name, status, cause, message, fix, hops }) => {
    const body = [
      ...hops.map((hop) => `${hop.broken ? '✗' : ' '} ${titles[hop.name]} ${hop.status}: ${hop.detail}`),
      fix ?? '',
    ].join('\n');
    const tag = status === 'fail' ? 'failure' : 'error';
    return html`<testcase classname="${namespace}" name="${name}">${status !== 'pass' && html`<${tag} type="${cause ?? status}" message="${message}">${body}</${tag}>`}</testcase>\n`;
  });
  return renderMarkup(html`<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="faultdrill check" tests="${services.length}" failures="${count('fail')}" errors="${count('unknown')}">
${cases}</testsuite></testsuites>`);
}

export const checkFormats = { text, junit, json: (report: CheckReport): string => toJson(report) };
