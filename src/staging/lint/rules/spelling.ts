import { distance } from 'fastest-levenshtein';
import { type Field, isMapping } from '../field.ts';
import type { Rule, RuleName } from '../finding.ts';
import { isSlip } from '../near-miss.ts';
import { templateIn } from '../pods.ts';
import { anyObject, anyPodOwner, type Shape, shapes } from '../shapes.ts';

type Fault = (rule: RuleName, at: Field, message: string) => void;

/** What Kubernetes would refuse or drop, and the other rules would silently read past. */
export const spelling: Rule = (graph, say) => {
  for (const item of graph.items) {
    const fault: Fault = (rule, at, message) => say(rule, 'error', item, at, message);
    const shape = shapes.get(item.kind);
    const kind = item.root.at('kind');
    if (shape && kind.text && kind.text !== item.kind)
      fault('malformed', kind, `There is no kind "${kind.text}". Write ${item.kind}.`);
    walk(item.root, 'the object', shape ?? (templateIn(item) ? anyPodOwner : anyObject), fault);
  }
};

function walk(field: Field, name: string, shape: Shape, fault: Fault): void {
  const { value, text } = field;
  if (value === undefined || shape === 'any') return;
  if (text?.includes('{{')) {
    fault('malformed', field, `${name} is an unrendered template. Render it first, as with \`helm template\`.`);
  } else if (shape === 'port') {
    port(field, name, fault);
  } else if (shape === 'protocol') {
    if (!['TCP', 'UDP', 'SCTP', ''].includes(text ?? '?'))
      fault('malformed', field, 'A protocol is TCP, UDP or SCTP, in capitals. Write one of those.');
  } else if (Array.isArray(shape)) {
    if (!Array.isArray(value)) fault('malformed', field, `${name} must be a list. Begin each entry with "- ".`);
    for (const each of field.items) walk(each, `an entry of ${name}`, shape[0], fault);
  } else if (!isMapping(value)) {
    fault('malformed', field, `${name} must be a mapping. Write it as lines of "key: value".`);
  } else if (shape === 'labels') {
    labels(field, name, fault);
  } else {
    for (const key of field.keys) {
      const meant = Object.hasOwn(shape, key) ? key : Object.keys(shape).find((known) => isMisspelling(key, known));
      if (meant === key) walk(field.at(key), key, shape[key] as Shape, fault);
      else if (meant)
        fault(
          'misspelt-key',
          field.at(key),
          `There is no field "${key}", so it is refused or silently dropped. Write "${meant}".`,
        );
    }
  }
}

/** A key that is merely unknown may be newer than this list, and is left alone. */
function isMisspelling(key: string, known: string): boolean {
  const bare = key.replace(/[-_]/g, '');
  return known.length > 3 && (isSlip(bare, known) || (known.length > 9 && distance(bare, known) <= 2));
}

function port(field: Field, name: string, fault: Fault): void {
  const { value } = field;
  const takesName = ['port', 'targetPort', 'servicePort'].includes(name);
  if (typeof value === 'string' && /^\d+$/.test(value)) {
    fault(
      'quoted-port',
      field,
      `${name} is "${value}" in quotes, which is text and not a number, so the API server refuses it. Remove the quotes.`,
    );
  } else if (
    typeof value === 'string' ? !takesName : !Number.isInteger(value) || Number(value) < 0 || Number(value) > 65535
  ) {
    fault(
      'malformed',
      field,
      `${name} must be a number up to 65535${takesName ? ", or a port's name" : ''}. Write one.`,
    );
  }
}

function labels(field: Field, name: string, fault: Fault): void {
  for (const key of field.keys) {
    const { value } = field.at(key);
    if (typeof value === 'object')
      fault('malformed', field.at(key), `${name} takes plain "key: value" lines here. Remove the "${key}" level.`);
    else if (value !== undefined && typeof value !== 'string')
      fault('malformed', field.at(key), `The value of label ${key} must be text. Put it in quotes.`);
  }
}
