import { randomBytes } from 'node:crypto';
import { closest } from 'fastest-levenshtein';
import { type Service, type ServicePort, selects } from '../../kube/objects.ts';
import { agentContainer } from '../../probe/agent.ts';
import { runJob } from '../../probe/job.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import type { PlanResults } from '../../workload/agent/protocol.ts';
import type { ClusterConnection } from '../connection.ts';
import type { Origin, Target } from '../targets.ts';
import { diagnoseSockets, readSocketTables } from './deep.ts';
import { diagnose } from './diagnose.ts';
import { diagnoseNoEndpoints } from './diagnose-objects.ts';
import type { PortEvidence } from './evidence.ts';
import { hopsOf } from './hops.ts';
import { type HttpOptions, type PlannedRequest, planRequests, probePlanOf, probeTypeOf, withResults } from './plan.ts';
import { type CheckReport, type Diagnosis, failing, type ServiceReport, worstOf } from './result.ts';
import { isExternal, type NamespaceSnapshot, type PortState, portStateOf, readNamespace } from './snapshot.ts';

export interface CheckOptions extends HttpOptions {
  from?: Origin;
  /** Retry for this many seconds, until all Services pass. */
  wait?: number;
  deep?: boolean;
}

/** One probe pod tests at most this many ports, so that its input fits in an environment variable. */
const portsPerProbe = 30;

export async function check(
  cluster: ClusterConnection,
  targets: Target[],
  options: CheckOptions,
  progress: Progress,
): Promise<CheckReport> {
  await rejectLabelsThatAttractTraffic(cluster, targets, options.from);
  const round = async () => {
    const each = [...new Set(targets.map(({ namespace }) => namespace))].map((namespace) =>
      collectEvidence(
        cluster,
        namespace,
        targets.filter((target) => target.namespace === namespace),
        options,
      ),
    );
    return (await Promise.all(each)).flat();
  };
  const allPass = (services: ServiceEvidence[]) =>
    services.every(({ missing, ports }) => !missing && ports.every((port) => diagnose(port).status === 'pass'));
  const evidence = await progress.step('Sending requests', () =>
    poll(round, allPass, { seconds: options.wait ?? 0, everyMs: 1000 }),
  );
  const services: ServiceReport[] = [];
  for (const service of evidence) services.push(await reportOn(cluster, service, options, progress));
  return { status: worstOf(services)?.status ?? 'unknown', services };
}

/** A Service with publishNotReadyAddresses would send real traffic to the probe pod if it selects the pod's labels. */
async function rejectLabelsThatAttractTraffic(
  { kube }: ClusterConnection,
  targets: Target[],
  from?: Origin,
): Promise<void> {
  if (!from || Object.keys(from.labels).length === 0) return;
  for (const namespace of new Set(targets.map((target) => from.namespace ?? target.namespace))) {
    const service = (await kube.in(namespace).list('Service')).find(
      ({ spec }) => spec.publishNotReadyAddresses && selects(spec.selector, from.labels),
    );
    if (service)
      throw new Problem(
        `With those labels the probe would get traffic from Service ${namespace}/${service.metadata.name}, which publishes pods that are not Ready.`,
        'Give --from fewer labels.',
        exit.usage,
      );
  }
}

interface ServiceEvidence {
  namespace: string;
  name: string;
  missing?: Diagnosis;
  ports: PortEvidence[];
}

async function collectEvidence(
  cluster: ClusterConnection,
  namespace: string,
  targets: Target[],
  options: CheckOptions,
): Promise<ServiceEvidence[]> {
  const before = await readNamespace(cluster, namespace);
  const known = before.services.map(({ metadata }) => metadata.name);
  const planned = new Map<string, { portState: PortState; requests: PlannedRequest[] }[]>();
  for (const target of targets) {
    if (!target.name && known.length === 0)
      throw new Problem(
        `There is no Service in namespace ${namespace}.`,
        'Check the namespace and the context. For one Service, write NAMESPACE/SERVICE.',
        exit.usage,
      );
    for (const name of target.name ? [target.name] : known) {
      const service = before.services.find(({ metadata }) => metadata.name === name);
      const plans = service ? plansOf(before, service, target, options) : [];
      const others =
        planned.get(name)?.filter(({ portState }) => !plans.some((plan) => plan.portState.port === portState.port)) ??
        [];
      planned.set(name, [...others, ...plans]);
    }
  }

  const all = [...planned.values()].flat();
  const results = new Map<PortState, PortEvidence['results']>();
  for (let start = 0; start < all.length; start += portsPerProbe) {
    const batch = all.slice(start, start + portsPerProbe);
    const container = agentContainer(
      cluster.image,
      'probe',
      batch.map(({ requests }) => probePlanOf(requests)),
    );
    const job = {
      name: `faultdrill-check-${randomBytes(4).toString('hex')}`,
      runId: cluster.runId,
      container,
      seconds: scaled(240),
      labels: options.from?.labels,
    };
    // If the objects already show the cause, do not wait long. The problem that stops the app's pods from starting may
    // stop the probe pod too.
    const startSeconds = batch.every(({ portState }) => diagnoseNoEndpoints(portState)) ? 6 : scaled(120);
    const planResults = await runJob<PlanResults[]>(
      cluster.api,
      cluster.kube,
      options.from?.namespace ?? namespace,
      job,
      startSeconds,
    );
    for (const [index, { portState, requests }] of batch.entries())
      results.set(
        portState,
        typeof planResults === 'string' ? planResults : withResults(requests, planResults[index] as PlanResults),
      );
  }

  const after = await readNamespace(cluster, namespace);
  return [...planned].map(([name, plans]) => {
    const hint = known.length > 0 ? `Did you mean "${closest(name, known)}"?` : 'Check the namespace and the context.';
    const ports = plans.map(({ portState }) => ({
      before: portState,
      results: results.get(portState) ?? [],
      after: portStateOf(after, portState.service, portState.port),
    }));
    return {
      namespace,
      name,
      ports,
      missing: known.includes(name)
        ? undefined
        : failing('no-service', 'service', `There is no Service ${name} in namespace ${namespace}.`, hint),
    };
  });
}

function plansOf(
  snapshot: NamespaceSnapshot,
  service: Service,
  target: Target,
  options: CheckOptions,
): { portState: PortState; requests: PlannedRequest[] }[] {
  const available = service.spec.ports ?? [];
  let ports: ServicePort[] = available.filter(
    ({ name, port }) => !target.port || target.port === name || target.port === String(port),
  );
  if (target.port && ports.length === 0) {
    if (!isExternal(service) || !Number(target.port))
      throw new Problem(
        `Service ${service.metadata.name} has no port ${target.port}.`,
        `Its ports are: ${available.map(({ port }) => port).join(', ') || 'none'}.`,
        exit.usage,
      );
    ports = [{ port: Number(target.port), protocol: 'TCP' }];
  }
  // --path and --expect-status imply that the Service speaks HTTP, even if no port's name says so.
  const forceHttp =
    Boolean(target.name && (options.path || options.expectStatus)) &&
    !ports.some((port) => probeTypeOf(port).startsWith('http'));
  return (ports.length > 0 ? ports : [undefined]).map((port) => {
    const portState = portStateOf(snapshot, service, port);
    return { portState, requests: planRequests(portState, options, forceHttp) };
  });
}

async function reportOn(
  cluster: ClusterConnection,
  { namespace, name, missing, ports }: ServiceEvidence,
  { deep }: CheckOptions,
  progress: Progress,
): Promise<ServiceReport> {
  const diagnoses: (Diagnosis & Pick<ServiceReport, 'hops'>)[] = [];
  for (const evidence of ports) {
    const shallow = diagnose(evidence);
    const diagnosis =
      deep && shallow.cause === 'not-listening' ? await diagnoseDeep(cluster, evidence, shallow, progress) : shallow;
    const label = ports.length > 1 ? `Port ${evidence.before.port?.port}: ` : '';
    diagnoses.push({ ...diagnosis, message: label + diagnosis.message, hops: hopsOf(evidence, diagnosis) });
  }
  const { status, cause, message, fix } = worstOf<Diagnosis>(diagnoses) ?? (missing as Diagnosis);
  const absent = { name: 'service', port: null, status: 'fail', broken: true, detail: 'not found' } as const;
  const summary = status === 'pass' ? diagnoses.map((each) => each.message).join(' ') : message;
  return {
    namespace,
    name,
    status,
    cause,
    message: summary,
    fix,
    hops: missing ? [absent] : diagnoses.flatMap(({ hops }) => hops),
  };
}

async function diagnoseDeep(
  cluster: ClusterConnection,
  { before }: PortEvidence,
  shallow: Diagnosis,
  progress: Progress,
): Promise<Diagnosis> {
  const { pod, port } = before.endpoints.find((endpoint) => endpoint.ready && endpoint.pod) ?? {};
  if (!pod || !port) return shallow;
  progress.note(
    `Adding an ephemeral container to pod ${pod.metadata.name}. The container exits immediately, but stays in the pod's spec until the pod is replaced.`,
  );
  const sockets = await progress.step("Reading the pod's sockets", () =>
    readSocketTables(cluster, pod, port).catch(messageOf),
  );
  return typeof sockets === 'string'
    ? { ...shallow, fix: `The pod's sockets could not be read: ${sockets}` }
    : diagnoseSockets(sockets, port, before.port?.protocol ?? 'TCP');
}
