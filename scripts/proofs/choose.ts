// Chooses what CI proves, so that its time stays the same as the catalogue grows.

/** These are proved on every change. */
export const always = ['stale-target-port', 'label-typo', 'mutating-policy', 'hostpath-uid', 'ipv6-only-bind'];

const limits = { rotating: 4, scenarios: 16, trials: 40 };
/** Each scenario has two trials that are always played, and about this many others. */
const otherTrials = 8;

export interface Proofs {
  ids: string[];
  /** The share of the other fixes and shortcuts for which there is time. */
  share: number;
  /** Changed scenarios for which there is no time. */
  leftOut: string[];
}

/** `turn` is a number that rises with each commit. It moves the rotating scenarios through the catalogue. */
export function chooseProofs(all: string[], changed: string[], turn: number): Proofs {
  const rotate = (ids: string[]) => {
    const start = (turn * limits.rotating) % ids.length;
    return [...ids.slice(start), ...ids.slice(0, start)];
  };
  const others = all.filter((id) => !always.includes(id));
  const wanted = [
    ...always.filter((id) => all.includes(id)),
    ...rotate(others.filter((id) => changed.includes(id))),
    ...rotate(others.filter((id) => !changed.includes(id))).slice(0, limits.rotating),
  ];
  const ids = wanted.slice(0, limits.scenarios);
  const share = Math.min(1, (limits.trials - 2 * ids.length) / (otherTrials * ids.length));
  return {
    ids,
    share: Number(share.toFixed(2)),
    leftOut: wanted.slice(limits.scenarios).filter((id) => changed.includes(id)),
  };
}
