// The run with --faults: one healthy shadow, and then one for each fault.
import { poll } from '../../util/poll.ts';
import { Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import type { ServiceReport } from '../check/result.ts';
import type { ShadowFault, ShadowShape } from './faults.ts';
import type { GateResult } from './gate.ts';
import { type Observer, requirePassing, untouchedVerdict, verdictOf } from './observer.ts';
import type { FaultResult, GateVerdict, Observations } from './result.ts';
import { shadowName } from './shadow.ts';
import { type Shadow, withShadow } from './shadow-with-pods.ts';

/** A single request finds one bad replica of three by luck. So a gate must notice that fault this many times in a row. */
const runsAgainstLuck = 5;

interface Gate {
  command: string;
  whenHealthy: GateResult;
  touchesShadow: boolean;
}

export async function observeMatrix(
  observer: Observer,
  faults: ShadowFault[],
  progress: Progress,
): Promise<Observations> {
  const { options, asked } = observer;
  const protocols = asked.map(({ protocol }) => protocol);
  const shapes = faults.map((fault) => fault.shape(protocols));
  // A gate that goes through the Ingress needs one on every shadow.
  const base: ShadowShape = shapes.some((shape) => typeof shape !== 'string' && shape.ingress)
    ? { ingress: 'right' }
    : {};
  const secondsFor = (runs: number) => runs * options.gates.length * options.gateTimeout + 300;

  const { signals, gates } = await progress.step('Observing a healthy shadow', () =>
    withShadow(observer, { shape: base, index: 0, seconds: secondsFor(2) }, (shadow) =>
      observeHealthy(observer, shadow),
    ),
  );
  const results: FaultResult[] = [];
  for (const [index, fault] of faults.entries()) {
    const [{ id, title }, own = {}] = [fault, shapes[index]];
    if (typeof own === 'string') {
      results.push({ id, title, signals: {}, gates: [], skipped: own });
      continue;
    }
    const runs = new Set(own.pods).size > 1 ? runsAgainstLuck : 1;
    const stage = { shape: { ...base, ...own }, index: index + 1, seconds: secondsFor(runs) };
    const observe = (shadow: Shadow) => observeFault(observer, shadow, { fault, gates, runs });
    results.push(
      await progress.step(`Fault ${index + 1} of ${faults.length}: ${id}`, () => withShadow(observer, stage, observe)),
    );
  }
  return { healthy: { ...signals, gate: gates[0]?.whenHealthy }, faults: results };
}

async function observeHealthy(observer: Observer, shadow: Shadow) {
  const result = await observer.check(shadow.name, 30);
  if (result.status !== 'pass')
    throw new Problem(
      `A healthy shadow does not answer, so no fault was tried. ${result.message}`,
      "Its pods forward to the real Service. If a NetworkPolicy allows only some clients, give one's labels with --from.",
    );
  const signals = await observer.signals(shadow.name, result, shadow.pods);
  const gates: Gate[] = [];
  for (const command of observer.options.gates) {
    const before = await shadow.connections();
    const whenHealthy = requirePassing(command, await observer.runGate(command, shadow.name, shadow.ingress));
    const missing = shadowName(observer.experiment.entry.service, 'missing');
    const touchesShadow =
      (await shadow.connections()) > before ||
      (await observer.runGate(command, missing, shadow.ingress)).status !== 'pass';
    gates.push({ command, whenHealthy, touchesShadow });
  }
  return { signals, gates };
}

async function observeFault(
  observer: Observer,
  shadow: Shadow,
  { fault, gates, runs }: { fault: ShadowFault; gates: Gate[]; runs: number },
): Promise<FaultResult> {
  const { id, title, causes } = fault;
  // On a port that speaks plain TCP, a hang looks like a server that waits for its client.
  const isHidden = id === 'hang' && observer.asked.every(({ protocol }) => protocol === 'tcp' || protocol === 'udp');
  const isInEffect = ({ cause, status }: ServiceReport) =>
    isHidden ? status === 'pass' : causes.some((each) => each === cause);
  const result = await poll(() => observer.check(shadow.name), isInEffect, { seconds: 10 });
  if (result.status === 'pass' && id === 'network-policy') {
    const skipped =
      'The policy blocked nothing. This cluster does not enforce NetworkPolicy, or another policy lets callers in to every pod.';
    return { id, title, signals: {}, gates: [], skipped };
  }
  const signals = await observer.signals(shadow.name, result, shadow.pods);
  const verdicts: GateVerdict[] = [];
  for (const { command, whenHealthy, touchesShadow } of gates)
    verdicts.push(
      touchesShadow ? await judgeGate(observer, shadow, command, runs) : untouchedVerdict(command, whenHealthy),
    );
  const lapse = (await shadow.lapse()) ?? (result.status === 'unknown' ? result.message : undefined);
  return { id, title, signals, lapse, gates: verdicts.map((each) => (lapse ? { ...each, noticed: null } : each)) };
}

async function judgeGate(observer: Observer, shadow: Shadow, command: string, runs: number): Promise<GateVerdict> {
  for (let run = 1; ; run += 1) {
    const verdict = verdictOf(command, await observer.runGate(command, shadow.name, shadow.ingress));
    if (verdict.noticed && run < runs) continue;
    return run === 1
      ? verdict
      : { ...verdict, detail: `${verdict.detail}, ${verdict.noticed ? `${run} times in a row` : `on run ${run}`}` };
  }
}
