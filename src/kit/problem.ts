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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
