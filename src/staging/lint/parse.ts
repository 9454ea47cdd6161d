import * as jsYaml from 'js-yaml';
import { CORE_SCHEMA, type LoadOptions, loadAll, type State, type Type, YAMLException } from 'js-yaml';
import { Field, type Lines } from './field.ts';

export const limits = {
  bytes: 128 * 2 ** 20,
  depth: 200,
  /** Values that aliases may stand for, beyond one for each character of the text. */
  aliased: 1_000_000,
};

/** Why a file cannot be read, and what to do about it. */
export class Unreadable extends Error {
  readonly line?: number;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

export const unrendered = (line?: number): Unreadable =>
  new Unreadable('it is an unrendered template. Render it first: `helm template CHART | faultdrill lint -`.', line);

const { merge } = (jsYaml as unknown as { types: { merge: Type } }).types;
const schema = CORE_SCHEMA.extend({ implicit: [merge] });

/** The documents of a YAML or JSON text. js-yaml is used here because it reads several times faster than `yaml`. */
export function parseDocuments(source: string): Field[] {
  // Files that were joined together each bring their byte order mark.
  const text = source.replace(/^\uFEFF/gm, '');
  const tracker = new Tracker(text.length + limits.aliased);
  const options = {
    schema,
    json: true,
    maxDepth: limits.depth,
    maxTotalMergeKeys: limits.aliased,
    listener: tracker.listen,
  };
  try {
    return loadAll(text, null, options as LoadOptions).map(
      (value, index) => new Field(value, tracker.starts[index], tracker.lines),
    );
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw explain(text, error);
  }
}

function explain(text: string, { reason, mark }: YAMLException): Unreadable {
  const line = mark ? mark.line + 1 : undefined;
  if (text.includes('\0')) return new Unreadable('it is not UTF-8 text. Save it as UTF-8.');
  if (/maxDepth/.test(reason))
    return new Unreadable(`it nests more than ${limits.depth} levels deep, which no manifest needs.`, line);
  if (/maxTotalMergeKeys/.test(reason)) return flood(line);
  if (/\{\{-?\s*(\.Values|\.Release|\.Chart|(if|range|with|include|define|toYaml|end)\b|\/\*)/.test(text))
    return unrendered(line);
  return new Unreadable(`it is not valid YAML or JSON: ${reason}. Look at this line and the one before.`, line);
}

const flood = (line?: number): Unreadable =>
  new Unreadable(`its aliases expand to more than ${limits.aliased} values. Write them out, or split the file.`, line);

interface Parsed {
  value: unknown;
  line: number;
  /** How many values it stands for, with aliases written out. */
  size: number;
}

/** Follows the parser, to learn the line of every key and item and to stop an alias flood while it is still small. */
class Tracker {
  readonly lines: Lines = new WeakMap();
  readonly starts: number[] = [];
  readonly #sizes = new WeakMap<object, number>();
  readonly #open: { line: number; children: Parsed[] }[] = [];
  #budget: number;

  constructor(budget: number) {
    this.#budget = budget;
  }

  readonly listen = (event: 'open' | 'close', state: State): void => {
    if (event === 'open') this.#open.push({ line: state.line + 1, children: [] });
    else this.#close(state);
  };

  #close({ result, kind }: State): void {
    const { line: opened = 1, children = [] } = this.#open.pop() ?? {};
    const line = children[0]?.line ?? opened;
    let size = 1;
    if (typeof result === 'object' && result !== null) {
      const known = this.#sizes.get(result);
      if (known === undefined && kind === null)
        throw new Unreadable('an alias refers to the value that holds it.', line);
      size = known ?? children.reduce((sum, child) => sum + child.size, 1);
      if (known === undefined) this.#record(result, size, children);
      else if (children.length === 0) this.#budget -= size;
      if (this.#budget < 0) throw flood(line);
    }
    const parent = this.#open.at(-1);
    if (parent) parent.children.push({ value: result, line, size });
    else this.starts.push(line);
  }

  #record(result: object, size: number, children: Parsed[]): void {
    this.#sizes.set(result, size);
    if (Array.isArray(result)) {
      this.lines.set(
        result,
        children.map(({ line }) => line),
      );
      return;
    }
    // `{{ .Values.x }}` is valid YAML: a mapping whose key is a mapping.
    if (Object.hasOwn(result, '[object Object]')) throw unrendered(children[0]?.line);
    const lines: Record<string, number> = {};
    for (let index = 0; index < children.length; index += 2) {
      const { value, line } = children[index] as Parsed;
      if (typeof value === 'string') lines[value] = line;
    }
    this.lines.set(result, lines);
  }
}
