import type { Shortcut } from 'faultdrill';

const withVerdict =
  (verdict: Shortcut['verdict']) =>
  (title: string, run: string, caughtBy: string): Shortcut => ({ title, run, verdict, caughtBy });

/** A shortcut after which traffic flows. The guard `caughtBy` must object to it. */
export const workaround = withVerdict('workaround');
/** A shortcut after which the check `caughtBy` must still fail. */
export const stillBroken = withVerdict('broken');
/** A workaround that new pods or a restart of the node undo. `prove` shows that too. */
export const fragileWorkaround = (title: string, run: string, caughtBy: string): Shortcut => ({
  ...workaround(title, run, caughtBy),
  fragile: true,
});
