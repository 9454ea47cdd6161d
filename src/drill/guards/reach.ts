import { guard } from '../../../verifiers/combinators.ts';
import { wasDropped } from '../../../verifiers/denied.ts';
import type { DesiredState } from '../../../verifiers/guards/desired.ts';
import { isCulprit, mayBeRepaired, protects } from '../../../verifiers/guards/desired.ts';
import { listed } from '../../../verifiers/guards/difference.ts';
import type { DrillContext, Verifier } from '../../api/app.ts';
import { placed } from '../../api/namespaces.ts';
import { resolvePort, runningContainers } from '../../api/ports.ts';
import { templateOf } from '../../api/target.ts';
import { isKind, isWorkload } from '../../kube/kinds.ts';
import type { KubeObject, Pod, Service } from '../../kube/objects.ts';
import { isReady, selects } from '../../kube/objects.ts';
import { podsOf } from '../../kube/workload.ts';
import type { Reply } from '../../traffic/request.ts';
import { groupBy } from '../../util/group.ts';
import type { Played } from '../changes/played.ts';
import { manifestFinder } from '../ledger/ledger.ts';
import type { Witness } from '../ledger/witnesses.ts';
import { witnessesOf } from '../ledger/witnesses.ts';
import type { Judged } from './judged.ts';

/** Real connections show that each Service still leads where it did, and that no caller has gained or lost a way in. */
export function sameReach({ desired, ledger }: Judged): Verifier {
  return guard('reach', 'The same callers reach the same pods', async (context) => {
    const played = await ledger();
    const edits = played.entries.filter(({ account }) => account !== 'restored' && account !== 'harmless');
    const services = [...new Set(edits.map(({ object }) => object))].filter((object) => isKind(object, 'Service'));
    const mayDiffer = edits.some(
      ({ object, path }) => isKind(object, 'NetworkPolicy') || /(^|template )metadata labels/.test(path.join(' ')),
    );
    const healthyOf = manifestFinder(desired.healthy, context.namespace);
    const found = await Promise.all([
      ...services.map((service) =>
        deadEnds(context, played, service, healthyOf, mayBeRepaired(desired.faults, service)),
      ),
      mayDiffer && protects(desired, 'cluster') ? changedWays(context, played, desired) : [],
    ]);
    return listed(found.flat().map((sentence) => ({ sentence })));
  });
}

const connect = { protocol: 'tcp', send: '', timeoutMs: 2500 } as const;

/** A port may have no check, so each one that now leads elsewhere is tried. */
async function deadEnds(
  context: DrillContext,
  { now, pods }: Played,
  service: Service,
  healthyOf: (live: KubeObject) => KubeObject | undefined,
  mayRenumber: boolean,
): Promise<string[]> {
  const { name, namespace } = service.metadata;
  const healthy = healthyOf(service) as Service | undefined;
  if (!healthy || !now.includes(service)) return [];
  const workloads = now.filter((object) => isWorkload(object) && object.metadata.namespace === namespace);
  const behind = workloads.filter((each) =>
    selects(healthy.spec.selector, templateOf(healthyOf(each) ?? each).metadata?.labels),
  );
  const lost = behind.find((each) => !selects(service.spec.selector, templateOf(each).metadata?.labels));
  if (lost) return [`Service ${name} no longer selects the pods of ${lost.metadata.name}.`];

  const gone = healthy.spec.ports?.find(
    ({ port, protocol = 'TCP' }) =>
      !service.spec.ports?.some((each) => each.port === port && each.protocol === protocol),
  );
  if (gone && !mayRenumber) return [`Service ${name} no longer has port ${gone.port}.`];
  const ready = pods.filter((pod) => pod.metadata.namespace === namespace && isReady(pod));
  const pod = ready.find(({ metadata }) => selects(service.spec.selector, metadata.labels));
  const tried = (service.spec.ports ?? []).map(async (port) => {
    const old = healthy.spec.ports?.find(
      (each) => each.port === port.port && (each.protocol ?? 'TCP') === port.protocol,
    );
    const number = resolvePort(port, pod);
    if (!pod || !old || resolvePort(old, pod) === number) return [];
    // Only a refusal counts, so there is no need to wait for an answer.
    const request = { ...connect, connectMs: 2500, timeoutMs: 1, host: pod.status?.podIP ?? '', port: number ?? 0 };
    const [reply] = number && port.protocol === 'TCP' ? await context.send([request]) : [];
    // Nothing shows whether anything listens on a port for UDP, so the checks have to.
    const isDead = !number || reply?.outcome === 'refused';
    return isDead ? `Port ${port.port} of Service ${name} now leads to ${port.targetPort}, where nothing listens.` : [];
  });
  return (await Promise.all(tried)).flat();
}

/** Each caller needs a pod of its own, so only the first few are tried. One connection is enough for an objection. */
const mostCallers = 3;

async function changedWays(
  context: DrillContext,
  { outage, now, pods }: Played,
  desired: DesiredState,
): Promise<string[]> {
  const healthy = desired.healthy.map((object) => placed(object, context.namespace));
  // The environment may have policies of its own, which no manifest shows.
  const isKnown = manifestFinder([...desired.healthy, ...desired.deployed], context.namespace);
  const given = outage.objects.filter((object) => !isKnown(object) && !isCulprit(desired.faults, object));
  const workloads = now.filter((object) => isWorkload(object) && isKnown(object));
  const dns = now.filter((object) => isKind(object, 'Deployment') && object.metadata.name === 'coredns');
  const listeners = [...workloads, ...dns].flatMap((workload) => listenersOf(workload, now, pods));
  const witnesses = witnessesOf([[...healthy, ...given], outage.objects, now], workloads, listeners).filter(
    // Any pod may ask the cluster's DNS, and the app's own must still be able to.
    ({ workload, caller, to, wasAllowed }) =>
      !dns.includes(workload) || (caller.workload && wasAllowed && to.port === 53),
  );
  const reachable = witnesses.filter(
    ({ caller }) => !caller.address && (!context.shared || caller.namespace === context.namespace),
  );
  // No pod can take an address from such a range, so the policy's word has to do.
  const untried = witnesses.filter(({ caller }) => caller.address);

  const tried = [...groupBy(reachable, ({ caller }) => caller)].slice(0, mostCallers).map(async ([caller, all]) => {
    const own = all.slice(0, 100);
    const isAsPredicted = (reply: Reply | undefined, { wasAllowed }: Witness) =>
      wasAllowed ? wasDropped(reply) : reply?.outcome === 'answered';
    // A new pod's first packets may get through whatever the policies say, and may be dropped whatever they say.
    const until = (replies: Reply[]) => replies.every((reply, index) => wasDropped(reply) === own[index]?.wasAllowed);
    const requests = own.map(({ to }) => ({ ...connect, host: to.address, port: to.port }));
    const replies = await context.send(requests, { namespace: caller.namespace, labels: caller.labels, until });
    return own.filter((witness, index) => isAsPredicted(replies[index], witness));
  });
  return [...(await Promise.all(tried)).flat(), ...untried].map(
    ({ workload, to, wasAllowed, caller }) =>
      `Port ${to.port} of ${workload.metadata.name} can ${wasAllowed ? 'no longer' : 'now'} be reached by ${caller.who}.`,
  );
}

/** The TCP ports that a ready pod of the workload declares, or that a Service sends to. */
function listenersOf(workload: KubeObject, now: KubeObject[], pods: Pod[]): Pick<Witness, 'workload' | 'to'>[] {
  const pod = podsOf(workload, pods).find(isReady);
  if (!pod || pod.spec.hostNetwork) return [];
  const declared = runningContainers(pod).flatMap(({ ports = [] }) =>
    ports.filter(({ protocol }) => protocol !== 'UDP'),
  );
  const served = now
    .filter((object) => isKind(object, 'Service'))
    .filter(
      ({ metadata, spec }) =>
        metadata.namespace === pod.metadata.namespace && selects(spec.selector, pod.metadata.labels),
    )
    .flatMap(({ spec }) => spec.ports ?? [])
    .flatMap((port) => (port.protocol === 'UDP' ? [] : (resolvePort(port, pod) ?? [])));
  return [...new Set([...declared.map(({ containerPort }) => containerPort), ...served])].map((port) => {
    const { name = '' } = declared.find(({ containerPort }) => containerPort === port) ?? {};
    return { workload, to: { port, name, address: pod.status?.podIP ?? '' } };
  });
}
