export const limits = {
  bytes: 128 * 2 ** 20,
  depth: 200,
  /** How many values YAML aliases may expand to, in addition to one value for each character of the text. */
  aliased: 1_000_000,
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

export const tooManyAliases = (line?: number): UnreadableError =>
  new UnreadableError(
    `its aliases expand to more than ${limits.aliased} values. Use fewer aliases, or split the file.`,
    line,
  );
