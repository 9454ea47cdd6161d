import { closest } from 'fastest-levenshtein';
import type { Home } from '../../cluster/home.ts';
import type { Service } from '../../kube/objects.ts';
import { poll } from '../../util/poll.ts';
import { exit, Problem } from '../../util/problem.ts';
import { type Progress, silent } from '../../util/progress.ts';
import { type UndoRecord, undoAnnotationOf } from '../../workload/agent/undo.ts';
import { type CheckOptions, check } from '../check/check.ts';
import { probeTypeOf } from '../check/plan.ts';
import { declaredPortsOf, isExternal, isHeadless, portStateOf, readNamespace } from '../check/snapshot.ts';
import type { ClusterConnection } from '../connection.ts';
import { closedPortFor, type Fault } from './fault.ts';
import { type GateResult, runGate } from './gate.ts';
import { inPlaceFault } from './in-place.ts';
import { type JournalEntry, writeEntry } from './journal.ts';
import { type RestoreResult, restore } from './restore.ts';
import { createShadow } from './shadow.ts';
import { forwardTarget, readUsualSignals, type Signal } from './signals.ts';

export interface BlindspotOptions extends Omit<CheckOptions, 'wait' | 'deep'> {
  inPlace?: boolean;
  ttl: number;
  gate?: string;
  gateTimeout: number;
}

/** The plan for one run. It is complete before anything is created in the cluster. */
export interface Experiment {
  service: Service;
  /** The closed port that every targetPort is set to. */
  closed: number;
  forwardTo: ReturnType<typeof forwardTarget>;
  entry: JournalEntry;
}

export type Observation = Awaited<ReturnType<typeof readUsualSignals>> & { check: Signal; gate?: GateResult };

export interface BlindspotResult {
  namespace: string;
  service: string;
  context: string;
  mode: 'shadow' | 'in-place';
  at: string;
  /** The closed port that every targetPort is set to. */
  closed: number;
  gate: string | null;
  healthy: Observation;
  broken: Observation;
  /** The reason, if the fault disappeared before all signals were observed. */
  lapse?: string;
  /** Null if there was no gate, or if the run was inconclusive. */
  gateNoticed: boolean | null;
  restored: RestoreResult;
}

/** Names such as "nonprod" and "pre-prod" do not count as production. */
export const looksLikeProduction = (name: string): boolean =>
  /(^|[^a-z])(prod|production|prd|live)([^a-z]|$)/.test(
    name
      .replace(/([a-z])([A-Z])/g, '$1-$2')
      .toLowerCase()
      .replace(/(non|pre)[-_]?prod/g, ''),
  );

const usageError = (what: string, next: string): Problem => new Problem(what, next, exit.usage);

/** Checks that the Service is suitable and plans the run. It changes nothing in the cluster. */
export async function planExperiment(
  cluster: ClusterConnection,
  namespace: string,
  name: string,
  options: BlindspotOptions,
): Promise<Experiment> {
  const snapshot = await readNamespace(cluster, namespace);
  const service = snapshot.services.find(({ metadata }) => metadata.name === name);
  const known = snapshot.services.map(({ metadata }) => metadata.name);
  if (!service)
    throw usageError(
      `There is no Service ${name} in namespace ${namespace}.`,
      known.length > 0 ? `Did you mean "${closest(name, known)}"?` : 'Check the namespace and the context.',
    );
  if (isHeadless(service) || isExternal(service) || !service.spec.selector) {
    throw usageError(
      `Service ${name} is headless, external or has no selector, so changing its targetPort would show nothing.`,
      'Choose a Service with a ClusterIP and a selector.',
    );
  }
  if (undoAnnotationOf(service))
    throw usageError(
      `Another blindspot run is using Service ${name}.`,
      `Wait for that run, or stop it with \`faultdrill restore --context ${cluster.access.context}\`.`,
    );
  const closed = closedPortFor(
    service,
    portStateOf(snapshot, service)
      .selected.flatMap(declaredPortsOf)
      .map(({ containerPort }) => containerPort),
  );
  const ports = (service.spec.ports ?? []).map(({ port, protocol, targetPort = port }) => ({
    port,
    protocol,
    targetPort,
  }));
  const undo: UndoRecord = {
    id: cluster.runId,
    namespace,
    service: name,
    uid: service.metadata.uid ?? '',
    closed,
    ports,
  };
  const { kubeconfig, context, server } = cluster.access;
  const namespaces = [...new Set([namespace, options.from?.namespace ?? namespace])];
  const entry = {
    id: cluster.runId,
    kubeconfig,
    context,
    server,
    namespaces,
    service: name,
    undo: options.inPlace ? undo : undefined,
  };
  return { service, closed, entry, forwardTo: forwardTarget(snapshot, service) };
}

/**
 * Observes the Service while it is healthy and while it is broken. Even after an error, it restores the Service and
 * deletes the objects that it created.
 */
export async function blindspot(
  cluster: ClusterConnection,
  home: Home,
  experiment: Experiment,
  options: BlindspotOptions,
  progress: Progress,
): Promise<BlindspotResult> {
  const { entry } = experiment;
  await writeEntry(home, entry);
  const cleanUp = () => progress.step('Cleaning up', () => restore(cluster, home, entry));
  const observed = await observeBoth(cluster, experiment, options, progress).catch(async (error: unknown) => {
    await cleanUp().catch(() => progress.note('The cleanup did not finish. Run `faultdrill restore`.'));
    throw error;
  });
  const { broken, lapse } = observed;
  const isConclusive = !lapse && broken.check.status === 'fail' && broken.gate && broken.gate.status !== 'unknown';
  return {
    namespace: entry.namespaces[0] ?? '',
    service: entry.service,
    context: entry.context,
    mode: entry.undo ? 'in-place' : 'shadow',
    at: new Date().toISOString(),
    closed: experiment.closed,
    gate: options.gate ?? null,
    ...observed,
    gateNoticed: isConclusive ? broken.gate?.status === 'fail' : null,
    restored: await cleanUp(),
  };
}

async function observeBoth(
  cluster: ClusterConnection,
  { service, closed, entry, forwardTo }: Experiment,
  options: BlindspotOptions,
  progress: Progress,
) {
  const namespace = service.metadata.namespace ?? '';
  const checkService = async (name: string, wait = 0) =>
    (await check(cluster, [{ namespace, name }], { ...options, wait }, silent)).services[0];
  const first = await progress.step(`Checking that ${entry.service} is healthy`, () => checkService(entry.service));
  if (first?.status === 'fail')
    throw usageError(
      `Service ${entry.service} is already unhealthy, so nothing was broken. ${first.message}`,
      `\`faultdrill check ${namespace}/${entry.service}\` shows where requests fail.`,
    );
  if (first?.status !== 'pass')
    throw new Problem(
      `faultdrill could not confirm that ${entry.service} is healthy, so nothing was broken. ${first?.message}`,
      first?.fix ?? 'Choose a Service that answers.',
    );

  const fault: Fault = entry.undo
    ? inPlaceFault(cluster, entry, entry.undo, options.ttl, progress)
    : await progress.step('Creating a shadow copy', () =>
        createShadow(cluster, entry, service, closed, 2 * options.gateTimeout + 600),
      );
  const observe = async (result: typeof first | undefined): Promise<Observation> => ({
    ...(await readUsualSignals(cluster, namespace, fault.name, forwardTo, options.path)),
    check: {
      status: result?.status ?? 'unknown',
      detail: result?.cause ?? (result?.status === 'pass' ? 'answered' : (result?.message ?? '')),
    },
    gate: options.gate
      ? await runGate(options.gate, gateVariables(cluster, service, fault.name), options.gateTimeout)
      : undefined,
  });

  const healthy = await progress.step('Observing the healthy Service', async () =>
    observe(entry.undo ? first : await checkService(fault.name, 20)),
  );
  if (healthy.check.status !== 'pass')
    throw new Problem(
      `The shadow copy does not answer (${healthy.check.detail}), so the test cannot use it.`,
      'A policy may allow traffic only to the original Service name. Try --in-place.',
    );
  if (healthy.gate && healthy.gate.status !== 'pass') {
    throw usageError(
      `The gate does not pass while the Service is healthy (${healthy.gate.detail}), so it cannot be tested. Nothing was broken.\n${healthy.gate.output}`.trim(),
      'Fix the gate. Note that FAULTDRILL_URL works only inside the cluster.',
    );
  }
  await fault.inject();
  let lapse: string | undefined;
  const broken = await progress.step('Observing the broken Service', async () => {
    // The change takes a moment to reach every node.
    const readState = async () => ({ result: await checkService(fault.name), lapse: await fault.lapse() });
    const seen = await poll(readState, (each) => each.lapse !== undefined || each.result?.cause === 'port-mismatch', {
      seconds: 10,
    });
    lapse = seen.lapse;
    return observe(seen.result);
  });
  return { healthy, broken, lapse: lapse ?? (await fault.lapse()) };
}

function gateVariables(
  { access }: ClusterConnection,
  { metadata, spec: { ports = [] } }: Service,
  name: string,
): Record<string, string> {
  const port = ports.find((each) => probeTypeOf(each).startsWith('http')) ?? ports[0];
  return {
    FAULTDRILL_SERVICE: name,
    FAULTDRILL_NAMESPACE: metadata.namespace ?? '',
    FAULTDRILL_URL: `${port && probeTypeOf(port) === 'https' ? 'https' : 'http'}://${name}.${metadata.namespace}.svc:${port?.port}`,
    FAULTDRILL_CONTEXT: access.context,
    KUBECONFIG: access.kubeconfig,
  };
}
