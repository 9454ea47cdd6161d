import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Finding, rules } from '../../staging/lint/finding.ts';
import { describeFile, describeUnread, type UnreadFile } from '../../staging/lint/input/files.ts';
import { ignoreAnnotation } from '../../staging/lint/lint.ts';
import { counted, escapeControls, toJson } from '../../util/text.ts';
import { paint, wrap } from './print.ts';

export interface LintReport {
  findings: Finding[];
  unread: UnreadFile[];
  objects: number;
}

const objectOf = ({ kind, namespace, name }: Finding): string => `${kind} ${namespace ? `${namespace}/` : ''}${name}`;

function text({ findings, objects, unread }: LintReport): string {
  const count = (wanted: string) => counted(findings.filter(({ severity }) => severity === wanted).length, wanted);
  const entries = findings.map((finding) => {
    const { file, line, severity, rule, message } = finding;
    const oneLine = (value: string) => escapeControls(value).replaceAll('\n', '\\n');
    return `${oneLine(describeFile(file))}:${line}: ${paint(severity === 'error' ? 'red' : 'yellow', severity)} [${rule}] ${oneLine(objectOf(finding))}\n  ${process.stdout.isTTY ? wrap(oneLine(message), 2) : oneLine(message)}\n`;
  });
  const skipped = unread.length > 0 ? `; ${counted(unread.length, 'file')} could not be read` : '';
  return [...entries, `${count('error')} and ${count('warning')} in ${counted(objects, 'object')}${skipped}.`].join(
    '\n',
  );
}

function github({ findings, unread }: LintReport): string {
  const escaped = (characters: RegExp) => (value: string) =>
    escapeControls(value.replace(characters, encodeURIComponent));
  const [data, property] = [escaped(/[%\r\n]/g), escaped(/[%\r\n:,]/g)];
  // Standard input is no file of the repository, so its annotations belong to the whole run.
  const place = (file: string, line = 1) => (file === '-' ? [] : [`file=${property(file)}`, `line=${line}`]);
  return [
    ...findings.map(
      (each) =>
        `::${each.severity} ${[...place(each.file, each.line), `title=${each.rule}`].join()}::${data(`${objectOf(each)}: ${each.message}`)}`,
    ),
    ...unread.map((each) => `${`::error ${place(each.file, each.line).join()}`.trim()}::${data(describeUnread(each))}`),
  ].join('\n');
}

function sarif({ findings, unread }: LintReport): string {
  const locations = (file: string, startLine = 1, name = describeFile(file)) => {
    if (file === '-') return [{ logicalLocations: [{ name, kind: 'object' }] }];
    const uri = isAbsolute(file) ? pathToFileURL(file).href : file.split('/').map(encodeURIComponent).join('/');
    return [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }];
  };
  const run = {
    tool: {
      driver: {
        name: 'faultdrill',
        rules: Object.entries(rules).map(([id, [finds, fix]]) => ({
          id,
          shortDescription: { text: finds },
          fullDescription: { text: `${finds}. ${fix}` },
          help: { text: `${fix} If it is meant to be so, annotate the object with "${ignoreAnnotation}: ${id}".` },
        })),
      },
    },
    invocations: [
      {
        executionSuccessful: unread.length === 0,
        toolExecutionNotifications: unread.map((each) => ({
          level: 'error',
          message: { text: describeUnread(each) },
          locations: locations(each.file, each.line),
        })),
      },
    ],
    results: findings.map((each) => ({
      ruleId: each.rule,
      level: each.severity,
      message: { text: `${objectOf(each)}: ${each.message}` },
      locations: locations(each.file, each.line, objectOf(each)),
    })),
  };
  return JSON.stringify(
    { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] },
    null,
    2,
  );
}

const json = ({ findings, unread }: LintReport): string => toJson({ findings, ...(unread.length > 0 && { unread }) });

export const lintFormats = { text, json, sarif, github };
