import type { State } from 'js-yaml';
import type { Lines } from '../model/field.ts';
import { tooManyAliases, UnreadableError, unrenderedTemplate } from '../unreadable.ts';

interface Parsed {
  value: unknown;
  line: number;
  /** The number of values in it, with aliases expanded. */
  size: number;
}

/**
 * Listens to the parser to record the line of every key and list item. It also counts the values that aliases expand
 * to, and stops the parser when there are too many.
 */
export class LineTracker {
  readonly lines: Lines = new WeakMap();
  readonly starts: number[] = [];
  /** The keys that appear again in a document's top level, by the document's index. */
  readonly repeated = new Map<number, { key: string; line: number }[]>();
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
        throw new UnreadableError('an alias refers to a value that contains the alias.', line);
      size = known ?? children.reduce((sum, child) => sum + child.size, 1);
      if (known === undefined) this.#record(result, size, children);
      else if (children.length === 0) this.#budget -= size;
      if (this.#budget < 0) throw tooManyAliases(line);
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
    if (Object.hasOwn(result, '[object Object]')) throw unrenderedTemplate(children[0]?.line);
    const lines: Record<string, number> = {};
    const repeated = [];
    for (let index = 0; index < children.length; index += 2) {
      const { value, line } = children[index] as Parsed;
      // A key such as `on` or `8080` is parsed as a boolean or a number, and then becomes a string.
      if (typeof value === 'object') continue;
      if (this.#open.length === 0 && Object.hasOwn(lines, String(value))) repeated.push({ key: String(value), line });
      lines[String(value)] = line;
    }
    if (repeated.some(({ key }) => key === 'kind')) this.repeated.set(this.starts.length, repeated);
    this.lines.set(result, lines);
  }
}
