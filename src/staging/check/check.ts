import { randomBytes } from 'node:crypto';
import { closest } from 'fastest-levenshtein';
import { type Service, type ServicePort, selects } from '../../kube/objects.ts';
import { agentContainer } from '../../probe/agent.ts';
import { runJob } from '../../probe/job.ts';
import { scaled } from '../../util/deadline.ts';
import { poll } from '../../util/poll.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import type { Outcomes } from '../../workload/agent/protocol.ts';
import type { Staging } from '../reach.ts';
import type { Origin, Target } from '../targets.ts';
import { readSockets, socketsOf } from './deep.ts';
import { diagnose, type Evidence, hopsOf } from './diagnose.ts';
import { whyUnserved } from './objects.ts';
import { type Asking, errandOf, mannerOf, resultsOf, type Step, stepsOf } from './plan.ts';
import { type Checked, type CheckReport, type Diagnosis, failing, worstOf } from './result.ts';
import { isExternal, type Namespace, type Route, readNamespace, routeOf } from './route.ts';

export interface CheckOptions extends Asking {
  from?: Origin;
  /** Seconds for which to go on checking until all pass. */
  wait?: number;
  deep?: boolean;
}

/** One probe pod takes this many ports, which keeps its input within what a variable can hold. */
const portsPerProbe = 30;

export async function check(
  staging: Staging,
  targets: Target[],
  options: CheckOptions,
  progress: Progress,
): Promise<CheckReport> {
  await refuseLure(staging, targets, options.from);
  const round = async () => {
    const each = [...new Set(targets.map(({ namespace }) => namespace))].map((namespace) =>
      gather(
        staging,
        namespace,
        targets.filter((target) => target.namespace === namespace),
        options,
      ),
    );
    return (await Promise.all(each)).flat();
  };
  const allPass = (subjects: Subject[]) =>
    subjects.every(({ missing, ports }) => !missing && ports.every((port) => diagnose(port).status === 'pass'));
  const subjects = await progress.step('Sending requests', () =>
    poll(round, allPass, { seconds: options.wait ?? 0, everyMs: 1000 }),
  );
  const services: Checked[] = [];
  for (const subject of subjects) services.push(await conclude(staging, subject, options, progress));
  return { status: worstOf(services)?.status ?? 'unknown', services };
}

/** A Service that publishes pods which are not Ready would send real traffic to the probe. */
async function refuseLure({ kube }: Staging, targets: Target[], from?: Origin): Promise<void> {
  if (!from || Object.keys(from.labels).length === 0) return;
  for (const namespace of new Set(targets.map((target) => from.namespace ?? target.namespace))) {
    const lure = (await kube.in(namespace).list('Service')).find(
      ({ spec }) => spec.publishNotReadyAddresses && selects(spec.selector, from.labels),
    );
    if (lure)
      throw new Problem(
        `With those labels the probe would get traffic from Service ${namespace}/${lure.metadata.name}, which publishes pods that are not Ready.`,
        'Borrow fewer labels.',
        exit.usage,
      );
  }
}

interface Subject {
  namespace: string;
  name: string;
  missing?: Diagnosis;
  ports: Evidence[];
}

async function gather(
  staging: Staging,
  namespace: string,
  targets: Target[],
  options: CheckOptions,
): Promise<Subject[]> {
  const before = await readNamespace(staging, namespace);
  const known = before.services.map(({ metadata }) => metadata.name);
  const planned = new Map<string, { route: Route; steps: Step[] }[]>();
  for (const target of targets) {
    if (!target.name && known.length === 0)
      throw new Problem(
        `There is no Service in namespace ${namespace}.`,
        'Check its name and the context. For one Service, write NAMESPACE/SERVICE.',
        exit.usage,
      );
    for (const name of target.name ? [target.name] : known) {
      const service = before.services.find(({ metadata }) => metadata.name === name);
      const plans = service ? plansOf(before, service, target, options) : [];
      const others =
        planned.get(name)?.filter(({ route }) => !plans.some((plan) => plan.route.port === route.port)) ?? [];
      planned.set(name, [...others, ...plans]);
    }
  }

  const all = [...planned.values()].flat();
  const results = new Map<Route, Evidence['results']>();
  for (let start = 0; start < all.length; start += portsPerProbe) {
    const batch = all.slice(start, start + portsPerProbe);
    const container = agentContainer(
      staging.image,
      'survey',
      batch.map(({ steps }) => errandOf(steps)),
    );
    const job = {
      name: `faultdrill-check-${randomBytes(4).toString('hex')}`,
      runId: staging.runId,
      container,
      seconds: scaled(240),
      labels: options.from?.labels,
    };
    // Where the objects already tell, whatever keeps their pods from starting may well stop the probe too.
    const patience = batch.every(({ route }) => whyUnserved(route)) ? 6 : scaled(120);
    const outcomes = await runJob<Outcomes[]>(
      staging.api,
      staging.kube,
      options.from?.namespace ?? namespace,
      job,
      patience,
    );
    for (const [index, { route, steps }] of batch.entries())
      results.set(route, typeof outcomes === 'string' ? outcomes : resultsOf(steps, outcomes[index] as Outcomes));
  }

  const after = await readNamespace(staging, namespace);
  return [...planned].map(([name, plans]) => {
    const hint = known.length > 0 ? `Did you mean "${closest(name, known)}"?` : 'Check the namespace and the context.';
    const ports = plans.map(({ route }) => ({
      before: route,
      results: results.get(route) ?? [],
      after: routeOf(after, route.service, route.port),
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
  around: Namespace,
  service: Service,
  target: Target,
  options: CheckOptions,
): { route: Route; steps: Step[] }[] {
  const offered = service.spec.ports ?? [];
  let ports: ServicePort[] = offered.filter(
    ({ name, port }) => !target.port || target.port === name || target.port === String(port),
  );
  if (target.port && ports.length === 0) {
    if (!isExternal(service) || !Number(target.port))
      throw new Problem(
        `Service ${service.metadata.name} has no port ${target.port}.`,
        `It offers: ${offered.map(({ port }) => port).join(', ') || 'none'}.`,
        exit.usage,
      );
    ports = [{ port: Number(target.port), protocol: 'TCP' }];
  }
  // Asking for a path says that the Service speaks HTTP, even if no port's name does.
  const insist =
    Boolean(target.name && (options.path || options.expectStatus)) &&
    !ports.some((port) => mannerOf(port).startsWith('http'));
  return (ports.length > 0 ? ports : [undefined]).map((port) => {
    const route = routeOf(around, service, port);
    return { route, steps: stepsOf(route, options, insist) };
  });
}

async function conclude(
  staging: Staging,
  { namespace, name, missing, ports }: Subject,
  { deep }: CheckOptions,
  progress: Progress,
): Promise<Checked> {
  const judged: (Diagnosis & Pick<Checked, 'hops'>)[] = [];
  for (const evidence of ports) {
    const plain = diagnose(evidence);
    const diagnosis =
      deep && plain.cause === 'not-listening' ? await lookInside(staging, evidence, plain, progress) : plain;
    const label = ports.length > 1 ? `Port ${evidence.before.port?.port}: ` : '';
    judged.push({ ...diagnosis, message: label + diagnosis.message, hops: hopsOf(evidence, diagnosis) });
  }
  const { status, cause, message, fix } = worstOf<Diagnosis>(judged) ?? (missing as Diagnosis);
  const absent = { name: 'service', port: null, status: 'fail', broken: true, detail: 'not found' } as const;
  const told = status === 'pass' ? judged.map((each) => each.message).join(' ') : message;
  return {
    namespace,
    name,
    status,
    cause,
    message: told,
    fix,
    hops: missing ? [absent] : judged.flatMap(({ hops }) => hops),
  };
}

async function lookInside(
  staging: Staging,
  { before }: Evidence,
  plain: Diagnosis,
  progress: Progress,
): Promise<Diagnosis> {
  const { pod, port } = before.endpoints.find((endpoint) => endpoint.ready && endpoint.pod) ?? {};
  if (!pod || !port) return plain;
  progress.note(
    `Adding an ephemeral container to pod ${pod.metadata.name}. It ends at once, but stays in the pod's spec until the pod is replaced.`,
  );
  const sockets = await progress.step('Reading its sockets', () => socketsOf(staging, pod, port).catch(messageOf));
  return typeof sockets === 'string'
    ? { ...plain, fix: `Its sockets could not be read: ${sockets}` }
    : readSockets(sockets, port, before.port?.protocol ?? 'TCP');
}
