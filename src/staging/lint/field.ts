/** Where the parser saw things: for each mapping or list, the line of each key or item. */
export type Lines = WeakMap<object, Record<string, number> | number[]>;

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A place in a manifest. It may hold anything or nothing, so that rules can ask without first checking its shape. */
export class Field {
  readonly value: unknown;
  /** Its own line or, if it is absent, that of the nearest thing around it. 0 where there is no file. */
  readonly line: number;
  readonly #lines?: Lines;

  constructor(value: unknown, line = 0, lines?: Lines) {
    this.value = value ?? undefined;
    this.line = line;
    this.#lines = lines;
  }

  at(...path: (string | number)[]): Field {
    let { value, line } = this;
    for (const key of path) {
      if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return new Field(undefined, line);
      line = (this.#lines?.get(value) as Record<string, number> | undefined)?.[key] ?? line;
      value = (value as Record<string, unknown>)[key];
    }
    return new Field(value, line, this.#lines);
  }

  get items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((_item, index) => this.at(index)) : [];
  }

  get keys(): string[] {
    return isMapping(this.value) ? Object.keys(this.value) : [];
  }

  get text(): string | undefined {
    return this.value === undefined || typeof this.value === 'object' ? undefined : String(this.value);
  }

  /** A port's number or name. A quoted number is reported by a rule of its own, and here counts as what was meant. */
  get port(): number | string | undefined {
    const { text } = this;
    return text && /^\d+$/.test(text) ? Number(text) || undefined : text || undefined;
  }

  get labels(): Map<string, string> {
    return new Map(this.keys.map((key) => [key, this.at(key).text ?? '']));
  }
}
