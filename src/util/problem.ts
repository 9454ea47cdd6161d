/** Exit statuses, the same for every command. */
export const exit = { ok: 0, negative: 1, usage: 2, environment: 3 } as const;

/** A failure that users are meant to read: what happened, and what to do next. */
export class Problem extends Error {
  readonly next: string;
  readonly status: number;

  constructor(what: string, next: string, status: number = exit.environment, cause?: unknown) {
    super(what, { cause });
    this.next = next;
    this.status = status;
  }
}

/** Nothing has failed, but what was asked for cannot be done at the moment. */
export class Refusal extends Problem {
  constructor(what: string, next = '') {
    super(what, next, exit.usage);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message as one line. If a program printed more lines, its last error is added to the first line. */
export function summaryOf(error: unknown): string {
  const [first = '', ...rest] = messageOf(error).trim().split('\n');
  const detail = rest.findLast((line) => /error/i.test(line)) ?? rest.at(-1) ?? '';
  return `${first} ${detail.trim().replace(/(?<=^.{200}).+/, '…')}`.trim();
}

export const runDoctor = 'Run `faultdrill doctor`, then try again.';

export const runReset = 'Run `faultdrill reset` to get a working cluster with the same drill.';

export const nextStepOf = (error: unknown): string => (error instanceof Problem ? error.next : runDoctor);

/** A mistake in what the user typed or wrote. */
export class UsageProblem extends Problem {
  constructor(message: string, next: string) {
    super(message, next, exit.usage);
  }
}
