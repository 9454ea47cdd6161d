// What a run shows, in sentences. The terminal and both reports use them.
import { quote } from '../../util/quote.ts';
import { counted } from '../../util/text.ts';
import { type BlindspotResult, type FaultResult, type Signals, wasNoticed } from './result.ts';

export const signalNames: Record<keyof Signals, string> = {
  pods: 'Pods Ready',
  endpoints: 'Endpoints',
  rollout: 'Rollout status',
  portForward: 'Port-forward to a pod',
  portForwardService: 'Port-forward to svc/NAME',
  check: 'faultdrill check',
};
const usual = ['pods', 'endpoints', 'rollout', 'portForward', 'portForwardService'] as const;

export const triedFaults = ({ faults }: BlindspotResult): FaultResult[] => faults.filter(({ skipped }) => !skipped);
export const missedFaults = (result: BlindspotResult): FaultResult[] =>
  triedFaults(result).filter((fault) => wasNoticed(fault) === false);

/** Why the gates gave no result. */
function doubtsAbout(faults: FaultResult[]): string {
  const open = faults.flatMap(({ gates }) => gates).filter(({ noticed }) => noticed === null);
  const doubts = [
    open.some(({ doubt }) => doubt === 'untouched') &&
      'A gate never touched the shadow: it passes even when there is none. Make it use FAULTDRILL_SERVICE or FAULTDRILL_URL, or test it with --in-place.',
    open.some(({ doubt }) => doubt === 'timeout') && 'A gate gave no result in time. Use a longer --gate-timeout.',
    ...new Set(faults.map(({ lapse }) => lapse)),
  ];
  return doubts.filter(Boolean).join(' ');
}

export function conclusionOf(result: BlindspotResult): string {
  const { broken, lapse, gate, gateNoticed, faults } = result;
  if (!broken) return matrixConclusion(result);
  if (lapse) return `This run is inconclusive, because the fault disappeared too early. ${lapse}`;
  if (broken.check.status !== 'fail') return 'This run is inconclusive, because `check` did not see the Service fail.';
  const green = usual.filter((key) => broken[key].status === 'pass').length;
  const summary = `While requests went to a closed port, ${green} of the ${usual.length} usual signals stayed green, and \`check\` failed.`;
  if (!gate) return summary;
  const gates = faults[0]?.gates.length === 1 ? 'Your gate' : 'Your gates';
  if (gateNoticed === null) return `This run is inconclusive. ${doubtsAbout(faults)} ${summary}`;
  return `${gates} ${gateNoticed ? 'noticed' : 'did not notice'}. ${summary}`;
}

function matrixConclusion(result: BlindspotResult): string {
  const [tried, missed] = [triedFaults(result), missedFaults(result)];
  if (tried.length === 0) return 'This run is inconclusive, because no fault could be tried.';
  const unseen = tried.filter(({ signals }) => usual.every((key) => signals[key]?.status !== 'fail')).length;
  const caught = tried.filter(({ signals }) => signals.check?.status === 'fail').length;
  const all = counted(tried.length, 'fault');
  const summary = `All the usual signals stayed green through ${unseen} of ${all}, and \`check\` noticed ${caught}.`;
  const lead =
    missed.length > 0
      ? `Your gates missed ${missed.length} of ${all}: ${missed.map(({ id }) => id).join(', ')}.`
      : result.gateNoticed
        ? 'Your gates noticed every fault.'
        : result.gate && 'This run is inconclusive.';
  return [lead, doubtsAbout(tried), summary].filter(Boolean).join(' ');
}

/** `check` is proposed if there is no gate, or if it noticed a fault that the gates missed. */
export function proposedCheck(
  result: BlindspotResult,
  flags: Record<string, string | number | undefined>,
): string | null {
  const open = result.gate ? missedFaults(result) : triedFaults(result);
  if (!open.some(({ signals, lapse }) => !lapse && signals.check?.status === 'fail')) return null;
  const word = (value: string) => (/^[\w@%+=:,./-]+$/.test(value) ? value : quote(value));
  const given = Object.entries(flags).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name} ${word(String(value))}`,
  );
  return [`faultdrill check ${result.namespace}/${result.service} --wait 60`, ...given].join(' ');
}

export interface Table {
  head: string[];
  rows: string[][];
}

const statusLabels = { pass: 'green', fail: 'RED', unknown: 'not seen' };
const gateName = (index: number, count: number): string => (count === 1 ? 'Your gate' : `Gate ${index + 1}`);

/** The gates' commands, by their names in the tables. */
export function namedGates(result: BlindspotResult): [name: string, command: string][] {
  const gates = triedFaults(result)[0]?.gates ?? [];
  return gates.map(({ command }, index) => [gateName(index, gates.length), command]);
}

/** Without --faults, a row for each signal. With it, a row for each fault. */
export function tableOf(result: BlindspotResult, { isNarrow = false } = {}): Table {
  const { healthy, broken, faults } = result;
  const gates = namedGates(result).map(([name]) => name);
  if (broken) {
    const cell = ({ status, detail }: Signals['check']) => `${statusLabels[status]}: ${detail}`;
    const row = (key: keyof Signals) => [signalNames[key], cell(healthy[key]), cell(broken[key])];
    const ofGates = (faults[0]?.gates ?? []).map((gate, index) => [gates[index] ?? '', 'green: exit 0', cell(gate)]);
    return { head: ['Signal', 'Healthy', 'Broken'], rows: [...usual.map(row), ...ofGates, row('check')] };
  }
  const words = { pass: 'missed', fail: 'noticed', unknown: '?' };
  const rows = triedFaults(result).map(({ id, signals, gates: verdicts }) => [
    id,
    ...verdicts.map(({ noticed }) => (noticed === null ? '?' : noticed ? 'noticed' : 'MISSED')),
    ...[...usual, 'check' as const].map((key) => words[signals[key]?.status ?? 'unknown']),
  ]);
  const signals = isNarrow
    ? ['Pods', 'Endpoints', 'Rollout', 'Fwd pod', 'Fwd svc', 'check']
    : Object.values(signalNames);
  return { head: ['Fault', ...gates, ...signals], rows };
}

export const skippedNotes = ({ faults }: BlindspotResult): string[] =>
  faults.flatMap(({ id, skipped }) => (skipped ? `The fault ${id} was not tried. ${skipped}` : []));
