import type { CheckReport, Hop, HopName, ServiceReport } from '../../staging/check/result.ts';
import { toJson } from '../../util/text.ts';
import { junitXml } from './junit.ts';
import { paint, prose, wrap } from './print.ts';

const titles: Record<HopName, string> = {
  dns: 'DNS',
  service: 'Service',
  endpoints: 'EndpointSlice',
  pods: "Pod's port",
  'node-port': 'NodePort',
  'load-balancer': 'LoadBalancer',
  ingress: 'Ingress',
  gateway: 'Gateway',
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

const remarksOn = ({ warnings = [], notTried = [] }: ServiceReport): string[] => [
  ...warnings.map((each) => `Warning: ${each}`),
  ...notTried.map((each) => `Not tried: ${each}`),
];

function serviceText(service: ServiceReport): string {
  const { namespace, name, status, cause, message, fix, hops } = service;
  const lines = [message, ...(status === 'fail' ? [] : remarksOn(service))].map((line) => `\n      ${wrap(line, 6)}`);
  const heading = `${status === 'skipped' ? paint('dim', 'skip') : mark(status)}  ${paint('bold', `${namespace}/${name}`)}${cause ? `: ${cause}` : ''}${lines.join('')}`;
  if (status === 'pass' || status === 'skipped') return heading;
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

function text({ services, notes = [] }: CheckReport): string {
  const count = (wanted: string) => services.filter(({ status }) => status === wanted).length;
  const skipped = count('skipped') > 0 ? `, ${count('skipped')} skipped` : '';
  // The failures come last, where the reader of a long log looks.
  const rank = ({ status }: ServiceReport) => ['unknown', 'fail'].indexOf(status);
  const entries = services.toSorted((a, b) => rank(a) - rank(b)).map(serviceText);
  const summary = `check: ${count('pass')} passed, ${count('fail')} failed, ${count('unknown')} unknown${skipped}`;
  return [...entries, '', ...notes.map((note) => wrap(note)), summary].join('\n');
}

function junit({ services }: CheckReport, allowUnknown = false): string {
  const tags = {
    fail: 'failure',
    unknown: allowUnknown ? 'skipped' : 'error',
    skipped: 'skipped',
    pass: undefined,
  } as const;
  const cases = services.map((service) => {
    const { namespace, name, status, cause, message, fix, hops } = service;
    const details = [
      ...hops.map((hop) => `${hop.broken ? '✗' : ' '} ${titles[hop.name]} ${hop.status}: ${hop.detail}`),
      fix ?? '',
    ].join('\n');
    const tag = tags[status];
    const result = tag && { tag, type: cause ?? status, message, details };
    return { group: namespace, name, result, remarks: remarksOn(service).join('\n') };
  });
  return junitXml('faultdrill check', cases);
}

/** The report of a run that could not check anything. */
export function junitOfError(message: string): string {
  const run = { namespace: 'faultdrill', name: 'check', cause: null, message, hops: [], notTried: [], asked: [] };
  return junit({ status: 'unknown', services: [{ ...run, status: 'unknown' }] });
}

type Format = (report: CheckReport, allowUnknown?: boolean) => string;
export const checkFormats = { text, junit, json: (report) => toJson(report) } as Record<
  'text' | 'junit' | 'json',
  Format
>;
