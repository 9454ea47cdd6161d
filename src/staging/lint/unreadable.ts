import { tooManyAliases as aboutAliases, mostAliased } from '../../util/yaml-limits.ts';

export const limits = {
  bytes: 128 * 2 ** 20,
  depth: 200,
  /** How many values YAML aliases may expand to, in addition to one value for each character of the text. */
  aliased: mostAliased,
};

/** Its message says why a file cannot be read, and what to do about it. */
export class UnreadableError extends Error {
  readonly line?: number;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

export const unrenderedTemplate = (line?: number): UnreadableError =>
  new UnreadableError(
    'it is an unrendered template. Render it first: `helm template CHART | faultdrill lint -`.',
    line,
  );

export const tooManyAliases = (line?: number): UnreadableError => new UnreadableError(aboutAliases, line);
