// The run without --faults: a wrong targetPort, on the real Service or on a shadow that selects the real pods.
import { poll } from '../../util/poll.ts';
import { Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import type { ServiceReport } from '../check/result.ts';
import type { Fault } from './fault.ts';
import { shadowFaults } from './faults.ts';
import type { GateResult } from './gate.ts';
import { inPlaceFault } from './in-place.ts';
import { type Observer, requirePassing, untouchedVerdict, verdictOf } from './observer.ts';
import type { GateVerdict, Observations } from './result.ts';
import { createShadow, shadowName } from './shadow.ts';

export async function observeWrongPort(
  observer: Observer,
  first: ServiceReport,
  progress: Progress,
): Promise<Observations> {
  const { cluster, options, namespace } = observer;
  const { service, closed, entry, snapshot } = observer.experiment;
  const placement = await observer.prober.placementIn(namespace, snapshot.pods);
  const seconds = 3 * options.gates.length * options.gateTimeout + 600;
  const fault: Fault = entry.undo
    ? inPlaceFault(cluster, entry, entry.undo, { ttl: options.ttl, placement }, progress)
    : await progress.step('Creating a shadow copy', () =>
        createShadow(cluster, entry, service, closed, { seconds, placement }),
      );
  const runGates = async () => {
    const results: GateResult[] = [];
    for (const command of options.gates) results.push(await observer.runGate(command, fault.name));
    return results;
  };

  const healthy = await progress.step('Observing the healthy Service', async () => {
    const result = entry.undo ? first : await observer.check(fault.name, 20);
    if (result.status !== 'pass')
      throw new Problem(
        `The shadow copy does not answer (${result.cause ?? result.message}), so the test cannot use it.`,
        'A policy may allow traffic only to the original Service name. Try --in-place.',
      );
    const signals = await observer.signals(fault.name, result);
    const [gate] = (await runGates()).map((each, index) => requirePassing(options.gates[index] ?? '', each));
    return { ...signals, gate };
  });
  await fault.inject();
  return progress.step('Observing the broken Service', async () => {
    // The change takes a moment to reach every node.
    const readState = async () => ({ result: await observer.check(fault.name), lapse: await fault.lapse() });
    const seen = await poll(readState, (each) => each.lapse !== undefined || each.result.cause === 'port-mismatch', {
      seconds: 10,
    });
    const signals = await observer.signals(fault.name, seen.result);
    const results = await runGates();
    const lapse = seen.lapse ?? (await fault.lapse());
    const gates: GateVerdict[] = [];
    for (const [index, result] of results.entries()) {
      const command = options.gates[index] ?? '';
      const missing = shadowName(entry.service, 'missing');
      const isUntouched =
        !entry.undo && result.status === 'pass' && (await observer.runGate(command, missing)).status === 'pass';
      const verdict = isUntouched ? untouchedVerdict(command, result) : verdictOf(command, result);
      gates.push(lapse || signals.check.status !== 'fail' ? { ...verdict, noticed: null } : verdict);
    }
    const { id = '', title = '' } = shadowFaults[0] ?? {};
    return { healthy, broken: { ...signals, gate: results[0] }, lapse, faults: [{ id, title, signals, gates, lapse }] };
  });
}
