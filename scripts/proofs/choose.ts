// Chooses what CI proves, so that its time stays the same as the catalogue grows.

/** These are proved on every change. */
export const always = ['stale-target-port', 'label-typo', 'mutating-policy', 'hostpath-uid', 'ipv6-only-bind'];

export const limits = { rotating: 3, scenarios: 8, trials: 20 };

/** Counts the trials that `prove` plays for these scenarios with this share. */
type CountTrials = (ids: string[], share: number) => number;

export interface Proofs {
  ids: string[];
  /** The share of the other fixes and shortcuts for which there is time. */
  share: number;
  /** Changed scenarios for which there is no time. */
  leftOut: string[];
}

/** `turn` is a number that rises with each commit. It moves the rotating scenarios through the catalogue. */
export function chooseProofs(all: string[], changed: string[], turn: number, countTrials: CountTrials): Proofs {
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
  const shares = Array.from({ length: 50 }, (_each, index) => (50 - index) / 50);
  return {
    ids,
    share: shares.find((share) => countTrials(ids, share) <= limits.trials) ?? 0,
    leftOut: wanted.slice(limits.scenarios).filter((id) => changed.includes(id)),
  };
}
