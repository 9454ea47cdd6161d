import { distance } from 'fastest-levenshtein';
import { isFields } from '../../../util/fields.ts';
import type { Rule, RuleName } from '../finding.ts';
import { Field, MergedDocument, variablePattern } from '../model/field.ts';
import { isTypo } from '../model/near-miss.ts';
import { templateIn } from '../model/workload.ts';
import { anyObject, anyPodOwner, type Shape, shapes } from './shapes.ts';

type ReportError = (rule: RuleName, at: Field, message: string) => void;

/** Reports fields that Kubernetes would reject or drop. The other rules skip such fields silently. */
export const fields: Rule = (graph, report) => {
  for (const manifest of graph.manifests) {
    const reportError: ReportError = (rule, at, message) => {
      if (rule !== 'unfilled-variable') report(rule, 'error', manifest, at, message);
      else if (!manifest.hasParameters) report(rule, 'warning', manifest, at, message);
    };
    const { root } = manifest;
    if (root instanceof MergedDocument)
      reportError('malformed', new Field('', root.repeated[0]?.line), root.explanation);
    const shape = shapes.get(manifest.kind);
    const kind = manifest.root.at('kind');
    if (shape && kind.text && kind.text !== manifest.kind)
      reportError('malformed', kind, `There is no kind "${kind.text}". Write ${manifest.kind}.`);
    walk(manifest.root, 'the object', shape ?? (templateIn(manifest) ? anyPodOwner : anyObject), reportError);
  }
};

/** No message shows a value from these fields. */
const mayHoldSecrets = ['data', 'stringData', 'value', 'command', 'args', 'annotations'];

function walk(field: Field, name: string, shape: Shape, reportError: ReportError): void {
  const { value, text } = field;
  if (value === undefined || shape === 'any') return;
  if (shape === 'strings') {
    // This comes before the test for templates, because annotations, ConfigMaps and args often contain "{{".
    const mayShow = !mayHoldSecrets.includes(name);
    checkString(field, name, reportError, mayShow);
    for (const each of field.items) checkString(each, `an entry of ${name}`, reportError, mayShow);
    for (const key of field.keys) checkString(field.at(key), `"${key}" in ${name}`, reportError, mayShow);
  } else if (text && variablePattern.test(text)) {
    // Such as `- PASSWORD=…` in the place of a variable's name and value.
    const message = `${name} ${/[=:]/.test(text.replace(variablePattern, '')) ? 'has a variable' : `is ${text}`}, which was never filled in, so nothing that depends on it was checked. Lint the output of the tool that fills it in, such as envsubst.`;
    reportError('unfilled-variable', field, message);
  } else if (text?.includes('{{')) {
    reportError(
      'malformed',
      field,
      `${name} is an unrendered template. Render it first, for example with \`helm template\`.`,
    );
  } else if (shape === 'port') {
    checkPort(field, name, reportError);
  } else if (shape === 'protocol') {
    if (!['TCP', 'UDP', 'SCTP', ''].includes(text ?? '?'))
      reportError('malformed', field, 'A protocol is TCP, UDP or SCTP, in capitals. Write one of those.');
  } else if (Array.isArray(shape)) {
    if (!Array.isArray(value)) reportError('malformed', field, `${name} must be a list. Begin each entry with "- ".`);
    for (const each of field.items) walk(each, `an entry of ${name}`, shape[0], reportError);
  } else if (!isFields(value)) {
    reportError('malformed', field, `${name} must be a mapping. Write it as lines of "key: value".`);
  } else if (shape === 'labels') {
    checkLabels(field, name, reportError);
  } else {
    for (const key of field.keys) {
      const intended = Object.hasOwn(shape, key) ? key : Object.keys(shape).find((known) => isMisspelling(key, known));
      if (intended === key) walk(field.at(key), key, shape[key] as Shape, reportError);
      else if (intended)
        reportError(
          'misspelt-key',
          field.at(key),
          `There is no field "${key}", so Kubernetes rejects it or drops it silently. Write "${intended}".`,
        );
    }
  }
}

/** Other unknown keys are not reported, because they may be newer than the published schemas that the build has read. */
function isMisspelling(key: string, known: string): boolean {
  const bare = key.replace(/[-_]/g, '');
  return known.length > 3 && (isTypo(bare, known) || (known.length > 9 && distance(bare, known) <= 2));
}

function checkPort(field: Field, name: string, reportError: ReportError): void {
  const { value } = field;
  const takesName = ['port', 'targetPort', 'servicePort'].includes(name);
  if (typeof value === 'string' && /^\d+$/.test(value)) {
    reportError(
      'quoted-port',
      field,
      `${name} is "${value}" in quotes, which is a string and not a number, so the API server rejects it. Remove the quotes.`,
    );
  } else if (typeof value === 'boolean' && takesName) {
    checkString(field, name, reportError);
  } else if (
    typeof value === 'string' ? !takesName : !Number.isInteger(value) || Number(value) < 0 || Number(value) > 65535
  ) {
    reportError(
      'malformed',
      field,
      `${name} must be a number up to 65535${takesName ? ", or a port's name" : ''}. Correct the value.`,
    );
  }
}

function checkLabels(field: Field, name: string, reportError: ReportError): void {
  for (const key of field.keys) {
    const { value } = field.at(key);
    if (typeof value === 'object')
      reportError(
        'malformed',
        field.at(key),
        `${name} takes plain "key: value" lines here. Remove the "${key}" level.`,
      );
    else checkString(field.at(key), `"${key}" in ${name}`, reportError);
  }
}

function checkString(field: Field, name: string, reportError: ReportError, mayShow = true): void {
  const { value } = field;
  if (typeof value !== 'boolean' && typeof value !== 'number') return;
  const note = typeof value === 'boolean' ? ' In YAML 1.1, yes, no, on, off, y and n are booleans.' : '';
  const message = `Kubernetes reads ${name} as ${mayShow ? `the ${typeof value} ${value}` : `a ${typeof value}`}, but accepts only a string there.${note} Put the value in quotes.`;
  reportError('malformed', field, message);
}
