// Gives each check of a drill an id of its own, so that all of them run.
import type { App, Verifier } from '../../api/app.ts';
import type { Fault } from '../../api/fault.ts';

/** The ids of the general guards, and of the results that `verify` adds by itself. */
export const ownCheckIds = [
  ...['cause', 'non-root', 'kept', 'lasts', 'committed', 'intact', 'secrets', 'safe', 'components', 'reboot'],
  ...['cluster', 'settled', 'routing'],
];

export const gatesOf = ({ waits = [] }: Fault): Verifier[] => waits.flatMap(({ gate }) => gate ?? []);

/**
 * The second check with an id gets `-2` after it. Where a fault names an id, it means the app's check, or else its own,
 * and never that of another fault.
 */
export function withUniqueIds(given: App, faults: Fault[]): { app: App; faults: Fault[] } {
  const taken = new Set<string>();
  const unique = (check: Verifier): Verifier => {
    let { id } = check;
    for (let count = 2; taken.has(id); count += 1) id = `${check.id}-${count}`;
    taken.add(id);
    return id === check.id ? check : { ...check, id };
  };
  const app = { ...given, checks: given.checks.map(unique) };
  const rename = (fault: Fault): Fault => {
    const checks = fault.checks?.map(unique);
    const waits = fault.waits?.map((wait) => ({ ...wait, gate: wait.gate && unique(wait.gate) }));
    const [before, after] = [fault, { ...fault, checks, waits }].map((each) => [
      ...(each.checks ?? []),
      ...gatesOf(each),
    ]);
    const idOf = (named: string) =>
      app.checks.some(({ id }) => id === named)
        ? named
        : (after?.[before?.findIndex(({ id }) => id === named) ?? -1]?.id ?? named);
    return {
      ...{ ...fault, checks, waits },
      symptoms: Object.fromEntries(Object.entries(fault.symptoms).map(([id, symptom]) => [idOf(id), symptom])),
      shortcuts: fault.shortcuts.map((shortcut) => ({ ...shortcut, caughtBy: idOf(shortcut.caughtBy) })),
    };
  };
  return { app, faults: faults.map(rename) };
}
