import { closest } from 'fastest-levenshtein';
import type { Home } from '../../cluster/home.ts';
import type { Service } from '../../kube/objects.ts';
import { poll } from '../../util/poll.ts';
import { exit, Problem } from '../../util/problem.ts';
import { type Progress, silent } from '../../util/progress.ts';
import { markOn, type Undo } from '../../workload/agent/undo.ts';
import { type CheckOptions, check } from '../check/check.ts';
import { mannerOf } from '../check/plan.ts';
import { declaredIn, isExternal, isHeadless, readNamespace, routeOf } from '../check/route.ts';
import type { Staging } from '../reach.ts';
import { type GateRun, runGate } from './gate.ts';
import { inPlace } from './in-place.ts';
import { type Entry, writeEntry } from './journal.ts';
import { type Restored, restore } from './restore.ts';
import { makeShadow } from './shadow.ts';
import { forwardTarget, type Signal, usualSignals } from './signals.ts';
import { closedPortFor, type Subject } from './subject.ts';

export interface BlindspotOptions extends Omit<CheckOptions, 'wait' | 'deep'> {
  inPlace?: boolean;
  ttl: number;
  gate?: string;
  gateTimeout: number;
}

/** All that is decided before anything is made. */
export interface Experiment {
  service: Service;
  closed: number;
  forwardTo: ReturnType<typeof forwardTarget>;
  entry: Entry;
}

export type Observed = Awaited<ReturnType<typeof usualSignals>> & { check: Signal; gate?: GateRun };

export interface Findings {
  namespace: string;
  service: string;
  context: string;
  mode: 'shadow' | 'in-place';
  at: string;
  closed: number;
  gate: string | null;
  healthy: Observed;
  broken: Observed;
  /** Set if the fault went away before everything had been observed. */
  lapse?: string;
  /** Null if there was no gate, or if the run cannot tell. */
  gateNoticed: boolean | null;
  restored: Restored;
}

/** "nonprod" and "pre-prod" do not. */
export const looksLikeProduction = (name: string): boolean =>
  /(^|[^a-z])(prod|production|prd|live)([^a-z]|$)/.test(
    name
      .replace(/([a-z])([A-Z])/g, '$1-$2')
      .toLowerCase()
      .replace(/(non|pre)[-_]?prod/g, ''),
  );

const refusal = (what: string, next: string): Problem => new Problem(what, next, exit.usage);

/** Only reads. */
export async function design(
  staging: Staging,
  namespace: string,
  name: string,
  options: BlindspotOptions,
): Promise<Experiment> {
  const around = await readNamespace(staging, namespace);
  const service = around.services.find(({ metadata }) => metadata.name === name);
  const known = around.services.map(({ metadata }) => metadata.name);
  if (!service)
    throw refusal(
      `There is no Service ${name} in namespace ${namespace}.`,
      known.length > 0 ? `Did you mean "${closest(name, known)}"?` : 'Check the namespace and the context.',
    );
  if (isHeadless(service) || isExternal(service) || !service.spec.selector) {
    throw refusal(
      `Service ${name} is headless, external or has no selector, so its targetPort routes nothing.`,
      'Choose a Service with a ClusterIP and a selector.',
    );
  }
  if (markOn(service))
    throw refusal(
      `Another blindspot run has Service ${name}.`,
      `Wait for it, or end it with \`faultdrill restore --context ${staging.access.context}\`.`,
    );
  const closed = closedPortFor(
    service,
    routeOf(around, service)
      .selected.flatMap(declaredIn)
      .map(({ containerPort }) => containerPort),
  );
  const ports = (service.spec.ports ?? []).map(({ port, protocol, targetPort = port }) => ({
    port,
    protocol,
    targetPort,
  }));
  const undo: Undo = { id: staging.runId, namespace, service: name, uid: service.metadata.uid ?? '', closed, ports };
  const { kubeconfig, context, server } = staging.access;
  const namespaces = [...new Set([namespace, options.from?.namespace ?? namespace])];
  const entry = {
    id: staging.runId,
    kubeconfig,
    context,
    server,
    namespaces,
    service: name,
    undo: options.inPlace ? undo : undefined,
  };
  return { service, closed, entry, forwardTo: forwardTarget(around, service) };
}

/** Observes the Service healthy and broken. However it ends, the Service is put back and all that was made is removed. */
export async function blindspot(
  staging: Staging,
  home: Home,
  experiment: Experiment,
  options: BlindspotOptions,
  progress: Progress,
): Promise<Findings> {
  const { entry } = experiment;
  await writeEntry(home, entry);
  const cleanUp = () => progress.step('Putting everything back', () => restore(staging, home, entry));
  const observed = await observeBoth(staging, experiment, options, progress).catch(async (error: unknown) => {
    await cleanUp().catch(() => progress.note('Not everything could be put back from here. Run `faultdrill restore`.'));
    throw error;
  });
  const { broken, lapse } = observed;
  const isTelling = !lapse && broken.check.status === 'fail' && broken.gate && broken.gate.status !== 'unknown';
  return {
    namespace: entry.namespaces[0] ?? '',
    service: entry.service,
    context: entry.context,
    mode: entry.undo ? 'in-place' : 'shadow',
    at: new Date().toISOString(),
    closed: experiment.closed,
    gate: options.gate ?? null,
    ...observed,
    gateNoticed: isTelling ? broken.gate?.status === 'fail' : null,
    restored: await cleanUp(),
  };
}

async function observeBoth(
  staging: Staging,
  { service, closed, entry, forwardTo }: Experiment,
  options: BlindspotOptions,
  progress: Progress,
) {
  const namespace = service.metadata.namespace ?? '';
  const checked = async (name: string, wait = 0) =>
    (await check(staging, [{ namespace, name }], { ...options, wait }, silent)).services[0];
  const first = await progress.step(`Checking that ${entry.service} is healthy`, () => checked(entry.service));
  if (first?.status === 'fail')
    throw refusal(
      `Service ${entry.service} is already unhealthy, so nothing was broken. ${first.message}`,
      `\`faultdrill check ${namespace}/${entry.service}\` shows where.`,
    );
  if (first?.status !== 'pass')
    throw new Problem(
      `It cannot be shown that ${entry.service} is healthy, so nothing was broken. ${first?.message}`,
      first?.fix ?? 'Choose a Service that answers.',
    );

  const subject: Subject = entry.undo
    ? inPlace(staging, entry, entry.undo, options.ttl, progress)
    : await progress.step('Making a shadow copy', () =>
        makeShadow(staging, entry, service, closed, 2 * options.gateTimeout + 600),
      );
  const observe = async (result: typeof first | undefined): Promise<Observed> => ({
    ...(await usualSignals(staging, namespace, subject.name, forwardTo, options.path)),
    check: {
      status: result?.status ?? 'unknown',
      detail: result?.cause ?? (result?.status === 'pass' ? 'answered' : (result?.message ?? '')),
    },
    gate: options.gate
      ? await runGate(options.gate, gateVariables(staging, service, subject.name), options.gateTimeout)
      : undefined,
  });

  const healthy = await progress.step('Observing it healthy', async () =>
    observe(entry.undo ? first : await checked(subject.name, 20)),
  );
  if (healthy.check.status !== 'pass')
    throw new Problem(
      `The shadow copy does not answer (${healthy.check.detail}), so it can show nothing.`,
      'Something may admit traffic by Service name. Try --in-place.',
    );
  if (healthy.gate && healthy.gate.status !== 'pass') {
    throw refusal(
      `The gate does not pass while all is well (${healthy.gate.detail}), so it can show nothing, and nothing was broken.\n${healthy.gate.output}`.trim(),
      'Mend the gate. FAULTDRILL_URL is an address inside the cluster.',
    );
  }
  await subject.breakIt();
  let lapse: string | undefined;
  const broken = await progress.step('Observing it broken', async () => {
    // The change takes a moment to reach every node.
    const look = async () => ({ result: await checked(subject.name), lapse: await subject.lapse() });
    const seen = await poll(look, (each) => each.lapse !== undefined || each.result?.cause === 'port-mismatch', {
      seconds: 10,
    });
    lapse = seen.lapse;
    return observe(seen.result);
  });
  return { healthy, broken, lapse: lapse ?? (await subject.lapse()) };
}

function gateVariables(
  { access }: Staging,
  { metadata, spec: { ports = [] } }: Service,
  name: string,
): Record<string, string> {
  const port = ports.find((each) => mannerOf(each).startsWith('http')) ?? ports[0];
  return {
    FAULTDRILL_SERVICE: name,
    FAULTDRILL_NAMESPACE: metadata.namespace ?? '',
    FAULTDRILL_URL: `${port && mannerOf(port) === 'https' ? 'https' : 'http'}://${name}.${metadata.namespace}.svc:${port?.port}`,
    FAULTDRILL_CONTEXT: access.context,
    KUBECONFIG: access.kubeconfig,
  };
}
