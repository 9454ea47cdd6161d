import * as jsYaml from 'js-yaml';
import { CORE_SCHEMA, type LoadOptions, loadAll, Type, YAMLException } from 'js-yaml';
import { booleanOf, numberOf } from '../../../util/yaml-scalars.ts';
import { Field, MergedDocument } from '../model/field.ts';
import { limits, tooManyAliases, UnreadableError, unrenderedTemplate } from '../unreadable.ts';
import { LineTracker } from './line-tracker.ts';

const { merge } = (jsYaml as unknown as { types: { merge: Type } }).types;

const scalarType = (name: string, parse: (text: string) => unknown): Type =>
  new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => text !== null && parse(text) !== undefined,
    construct: parse,
  });

/** js-yaml reads YAML 1.2. These types replace its own, so that it reads scalars as Kubernetes does. */
const schema = CORE_SCHEMA.extend({
  implicit: [scalarType('bool', booleanOf), scalarType('int', numberOf), scalarType('float', numberOf), merge],
});

/** Parses the documents of a YAML or JSON text. It uses js-yaml, which is several times faster than `yaml`. */
export function parseDocuments(source: string): Field[] {
  // When files are concatenated, each one may start with a byte order mark.
  const text = separateJsonValues(source.replace(/^\uFEFF/gm, ''));
  const tracker = new LineTracker(text.length + limits.aliased);
  const options = {
    schema,
    json: true,
    maxDepth: limits.depth,
    maxTotalMergeKeys: limits.aliased,
    listener: tracker.listen,
  };
  try {
    return loadAll(text, null, options as LoadOptions).map((value, index) => {
      const [line, repeated] = [tracker.starts[index], tracker.repeated.get(index)];
      return repeated
        ? Object.assign(new MergedDocument(value, line, tracker.lines), { repeated })
        : new Field(value, line, tracker.lines);
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw explain(text, error);
  }
}

/** kubectl reads JSON objects that follow each other, as jq prints them. YAML needs a separator between them. */
function separateJsonValues(text: string): string {
  if (!/^\s*\{\s*"/.test(text) || /^---/m.test(text)) return text;
  let [depth, count] = [0, 0];
  return text.replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}]/g, (token, at: number) => {
    if (token === '}') depth -= 1;
    if (token !== '{' || depth++ > 0 || count++ === 0) return token;
    return text[at - 1] === '\n' ? '--- {' : '\n--- {';
  });
}

function explain(text: string, { reason, mark }: YAMLException): UnreadableError {
  const line = mark ? mark.line + 1 : undefined;
  if (text.includes('\0')) return new UnreadableError('it is not UTF-8 text. Save it as UTF-8.');
  if (/maxDepth/.test(reason))
    return new UnreadableError(`it nests more than ${limits.depth} levels deep, which no manifest needs.`, line);
  if (/maxTotalMergeKeys/.test(reason)) return tooManyAliases(line);
  if (/\{\{-?\s*(\.Values|\.Release|\.Chart|(if|range|with|include|define|toYaml|end)\b|\/\*)/.test(text))
    return unrenderedTemplate(line);
  // These reasons quote the value, which may be a password.
  if (/\b(alias|anchor|tag|directive|URI)\b/i.test(reason))
    return new UnreadableError(
      'a value begins with *, &, ! or %, so YAML reads it as an alias, an anchor, a tag or a directive, and it is no valid one. Put the value in quotes.',
      line,
    );
  return new UnreadableError(`it is not valid YAML or JSON: ${reason}. Check this line and the one before it.`, line);
}
