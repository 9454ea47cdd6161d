/** A command that the player ran. */
export interface Command {
  at: string;
  endedAt: string;
  /** For one `inRepository`, it is what git has noted. */
  line: string;
  /** By fault: when its output first held the faulty value. */
  shown: Record<string, string>;
  /** Set if its output was too long to be read whole. */
  isCut?: boolean;
  inRepository?: boolean;
  /** Set if its output was not recorded, so that `shown` is worked out from its requests. It then has no line. */
  isEstimate?: boolean;
}

/** The shell ran it for a press of the Tab key. */
export const isCompletion = ({ line }: Pick<Command, 'line'>): boolean => line.startsWith('kubectl __complete');

/** Returns a function that finds the command which was running at a time. `commands` are in order of time. */
export function commandFinder(commands: Command[]): (at: string) => Command | undefined {
  const typed = commands.filter(({ inRepository, isEstimate }) => !inRepository && !isEstimate);
  const spans = typed.map(({ at, endedAt }) => [Date.parse(at), Date.parse(endedAt)] as const);
  return (at) => {
    const time = Date.parse(at);
    return typed[spans.findLastIndex(([from, to]) => from <= time && time <= to)];
  };
}
