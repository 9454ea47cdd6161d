// Runs a hint's commands before the hint is sold, with faultdrill's own identity, so that they are not in the timeline.
import type { DrillContext } from '../../api/app.ts';
import { lines } from '../../api/commands.ts';
import type { Hint } from '../../api/fault.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { quote } from '../../util/quote.ts';

const separator = '\x1e';

/** This shell may have no way to a node. So it only prints what it would run there, and that is run afterwards. */
const prelude = `set +e; exec 2>&1 9>&1; faultdrill() { { printf '\\036'; printf '%q ' "$@"; printf '\\036'; } >&9; }`;

async function outputOf({ sh, node }: DrillContext, commands: string): Promise<string> {
  const parts = (await sh(lines(prelude, commands, 'true'))).split(separator);
  const printed = parts.map((part, index) => {
    const [, name, command] = (index % 2 === 1 && /^node (?:--name (\S+) )?-- (.*)/s.exec(part)) || [];
    return command ? node(`bash -c ${quote(command)} 2>&1 || true`, name) : part;
  });
  return (await Promise.all(printed)).join('');
}

/** A pod that has just started needs a moment to fail, and to say why. */
const seconds = 3;

/** Whether the hint's commands show what it says. */
export async function isTrueNow(context: DrillContext, { run, shows }: Hint): Promise<boolean> {
  if (!run || !shows) return true;
  return poll(async () => shows.test(await outputOf(context, run)), Boolean, {
    seconds: scaled(seconds),
    everyMs: 1000,
  });
}
