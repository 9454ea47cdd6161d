import { isFields } from '../../../util/fields.ts';
import { memoize } from './lookup.ts';

/** For each mapping or list, the line of each of its keys or items. */
export type Lines = WeakMap<object, Record<string, number> | number[]>;

const stepsOf = memoize((path: string) => (path ? path.split('.').map((step) => step.split('|')) : []));

/** A variable that a tool such as envsubst fills in before the manifest is applied. */
export const variablePattern = /\$(\{+[^{}]{1,200}\}+|\(\w+\)|[A-Z_][A-Z\d_]+)/;

/** A position in a manifest. Its value may be missing or of any type, so rules can read it without checking first. */
export class Field {
  readonly value: unknown;
  /** The field's line. A missing field has the line of its nearest parent. 0 if the object is not from a file. */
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

  /** The values at a path such as "rules.*.backendRefs|mirrors.*". `*` is each item of a list, and `|` joins keys. */
  all(path: string): Field[] {
    return stepsOf(path).reduce<Field[]>(
      (fields, keys) =>
        fields.flatMap((field) =>
          keys[0] === '*' ? field.items : keys.flatMap((key) => (field.has(key) ? field.at(key) : [])),
        ),
      [this],
    );
  }

  has(key: string): boolean {
    return isFields(this.value) && Object.hasOwn(this.value, key) && this.value[key] !== null;
  }

  get items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((_item, index) => this.at(index)) : [];
  }

  get keys(): string[] {
    return isFields(this.value) ? Object.keys(this.value) : [];
  }

  get text(): string | undefined {
    return this.value === undefined || typeof this.value === 'object' ? undefined : String(this.value);
  }

  /** A port's number or name. A quoted number counts as a number here, because the quoted-port rule reports it. */
  get port(): number | string | undefined {
    const { text } = this;
    return text && /^\d+$/.test(text) ? Number(text) || undefined : text || undefined;
  }

  get labels(): Map<string, string> {
    return new Map(this.keys.map((key) => [key, this.at(key).text ?? '']));
  }
}

/** A document whose top level has a key twice. YAML parsers keep the last value, so one object is lost. */
export class MergedDocument extends Field {
  repeated: { key: string; line: number }[] = [];

  get explanation(): string {
    const keys = [...new Set(this.repeated.map(({ key }) => key))].join(', ');
    return `The keys ${keys} appear twice in one document, so the first object is lost. A "---" line is missing above this one.`;
  }
}
