// Gathers the evidence for the Services of one namespace.
import { NotRun } from '../../probe/job.ts';
import type { PlanResults } from '../../workload/agent/messages.ts';
import type { NamedService } from '../targets.ts';
import { diagnoseNoEndpoints } from './diagnose-objects.ts';
import { failuresIn, type PortEvidence, sentFor, wasRolling, withoutLeavers } from './evidence.ts';
import type { CheckOptions, Prober } from './options.ts';
import { type PortPlan, planPort, probePlanOf, withResults } from './plan.ts';
import { howToAsk, howToAskAsListed } from './question.ts';
import { type Selected, type SelectedPort, select, sweep } from './select.ts';
import { type Cluster, type NamespaceSnapshot, portStateOf, readEndpoints, readNamespace } from './snapshot.ts';

export interface ServiceEvidence extends Pick<Selected, 'name' | 'result'> {
  namespace: string;
  ports: PortEvidence[];
  /** The ports that the settings leave out, each with the reason. */
  leftOut: string[];
}

export interface Collector {
  cluster: Cluster;
  prober: Prober;
  options: CheckOptions;
  /** Whether the user named one Service, and gave options that only HTTP has. */
  mustBeHttp: boolean;
}

/** One probe pod sends at most this many requests, so that its input fits in an environment variable. */
const requestsPerProbe = 5000;
/** Requests that failed while pods were replaced are sent again to the new pods, this many times. */
const repeatsInRollout = 2;

export async function collectEvidence(
  collector: Collector,
  namespace: string,
  targets: NamedService[],
  forbidden: Set<string>,
): Promise<ServiceEvidence[]> {
  const { cluster, options, mustBeHttp } = collector;
  let snapshot = await readNamespace(cluster, namespace, forbidden);
  const swept = targets.some(({ name }) => !name) ? await sweep(cluster, namespace, options) : [];
  const selected = select(
    snapshot,
    targets,
    swept.map(({ name }) => name),
    options,
  );

  const found = new Map<SelectedPort, PortEvidence>();
  let open = selected.flatMap(({ service, isSwept, ports }) =>
    ports.flatMap((selectedPort) => (service && !selectedPort.skip ? { service, isSwept, selectedPort } : [])),
  );
  for (let round = 0; open.length > 0 && round <= repeatsInRollout; round += 1) {
    const plans = open.map(({ service, selectedPort: { port, settings, listed } }) => {
      const portState = portStateOf(snapshot, service, port);
      // Of a Service's several ports, those with other names are not HTTP.
      const isOnly = (service.spec.ports?.length ?? 0) <= 1 || targets.some((target) => target.port);
      return planPort(
        portState,
        listed ? howToAskAsListed(listed) : howToAsk(portState, settings, mustBeHttp && isOnly),
      );
    });
    const results = await sendAll(collector.prober, snapshot, plans);
    snapshot = { ...snapshot, ...(await readEndpoints(cluster, namespace)) };
    open = open.filter(({ service, isSwept, selectedPort }, index) => {
      const { portState: before, how, routes } = plans[index] as PortPlan;
      const after = portStateOf(snapshot, service, before.port);
      const evidence = { before, after, how, routes, isSwept, results: results[index] ?? [] };
      found.set(selectedPort, evidence);
      return isOutdated(evidence);
    });
  }
  return selected.map(({ name, result, ports }) => ({
    namespace,
    name,
    result,
    ports: ports.flatMap((port) => found.get(port) ?? []),
    leftOut: ports.flatMap(({ port, skip }) => (skip ? `Port ${port?.port}: ${skip}` : [])),
  }));
}

function isOutdated(evidence: PortEvidence): boolean {
  if (!wasRolling(evidence) || evidence.results instanceof NotRun) return false;
  const sent = sentFor(withoutLeavers(evidence).results, 'service', 'pod', 'route');
  return sent.length === 0 || failuresIn(sent).length > 0;
}

async function sendAll(
  prober: Prober,
  snapshot: NamespaceSnapshot,
  plans: PortPlan[],
): Promise<PortEvidence['results'][]> {
  const batches: PortPlan[][] = [];
  let room = 0;
  for (const plan of plans) {
    if (plan.requests.length > room) {
      batches.push([]);
      room = requestsPerProbe;
    }
    batches.at(-1)?.push(plan);
    room -= plan.requests.length;
  }
  const all: PortEvidence['results'][] = [];
  for (const batch of batches) {
    const isUrgent = batch.every(({ portState }) => diagnoseNoEndpoints(portState));
    const results = await prober.send(batch.map(probePlanOf), snapshot, isUrgent);
    all.push(
      ...batch.map((plan, index) =>
        results instanceof NotRun ? results : withResults(plan, results[index] as PlanResults),
      ),
    );
  }
  return all;
}
