import type { AddFinding, Rule } from '../finding.ts';
import { type Graph, scopesOf, selectorOf } from '../model/graph.ts';
import { Index, lazy } from '../model/lookup.ts';
import { type Manifest, titleOf } from '../model/manifest.ts';
import { compare, type NearMiss, nearMisses } from '../model/near-miss.ts';
import { mayBeOperatorPods } from '../model/operators.ts';
import { comparedBy, describeSelector, equalities, requirementsOf, satisfies } from '../model/selector.ts';
import { servicePortsOf } from '../model/service.ts';
import { resolvePort, type Workload } from '../model/workload.ts';
import { referencesIn } from '../references/collect.ts';

export const selectors: Rule = (graph, report) => {
  const [nearMiss, unserved] = [nearMisses(graph), unservedWorkloads(graph)];
  const claims = checkClaims(graph, report);
  for (const service of graph.ofKind('Service')) {
    const selector = selectorOf(service);
    // A selector with matchLabels in it is reported as malformed.
    if (selector.length === 0 || selector.some(({ key }) => /^match(Labels|Expressions)$/.test(key))) continue;
    if (graph.selectedByService(service).length > 0) {
      checkJobPods(service, graph.selectedByService(service), report);
      continue;
    }
    const claimed = claims.get(service);
    const near = claimed ? compare(claimed, selector) : nearMiss(service, selector);
    const isMeant = claimed !== undefined || near?.workload.manifest.name === service.name;
    if (isMeant || !mayBeOperatorPods(graph, selector))
      reportUnmatched(graph, service, { near, isMeant, unserved }, report);
  }
  for (const workload of graph.workloads) checkOwnSelector(workload, report);
};

/**
 * A StatefulSet or a Rollout names the Service that is for its pods. This reports those that name the Service of other
 * pods, and returns the workload for each Service that is named.
 */
function checkClaims(graph: Graph, report: AddFinding): Map<Manifest, Workload> {
  const claims = new Map<Manifest, Workload>();
  for (const { link, from, at, namespace, name } of referencesIn(graph)) {
    const workload = link.selectsOwnPods ? graph.workloadOf(from) : undefined;
    const services = workload?.labels.size ? graph.named('Service', namespace, name) : [];
    if (!workload || !services[0]) continue;
    for (const service of services) claims.set(service, workload);
    const selected = services.flatMap(graph.selectedByService);
    if (!selected[0] || selected.includes(workload)) continue;
    const message = `It names ${titleOf(services[0])}, which selects the pods of ${titleOf(selected[0].manifest)} and not its own. Name a Service that selects its pods.`;
    report('selector-no-match', from.kind === 'Rollout' ? 'error' : 'warning', from, at, message);
  }
  return claims;
}

/** Returns a function that finds a workload which has the Service's target port, and which no Service selects. */
function unservedWorkloads(graph: Graph): (service: Manifest) => Workload | undefined {
  const byPort = lazy(() => {
    const index = new Index<Workload>();
    for (const workload of graph.workloads.filter((each) => !each.isJob && graph.servicesOf(each).length === 0))
      for (const { number, name } of workload.ports)
        for (const port of [number, name]) index.add(`${workload.manifest.namespace ?? ''} ${port}`, workload);
    return index;
  });
  return (service) =>
    scopesOf(service.namespace)
      .flatMap((scope) => servicePortsOf(service).map(({ target }) => byPort().get(`${scope} ${target}`)[0]))
      .find(Boolean);
}

interface Clues {
  near?: NearMiss;
  /** The near miss has the Service's name, or names the Service. */
  isMeant: boolean;
  unserved(service: Manifest): Workload | undefined;
}

/** The pods may be deployed from other files, so nothing is reported without a clue to what was meant. */
function reportUnmatched(
  graph: Graph,
  service: Manifest,
  { near, isMeant, unserved }: Clues,
  report: AddFinding,
): void {
  const selector = selectorOf(service);
  const [at, described] = [service.root.at('spec', 'selector'), describeSelector(selector)];
  const [elsewhere] = graph.select(selector);
  if (elsewhere && !isMeant) {
    const { namespace } = elsewhere.manifest;
    const message = `The selector ${described} matches only ${titleOf(elsewhere.manifest)} in namespace ${namespace}, but a Service selects only pods in its own namespace. Put both in one namespace.`;
    report('selector-other-namespace', service.namespace ? 'error' : 'warning', service, at, message, [
      service.namespace,
      namespace,
    ]);
    return;
  }
  const workload = near?.workload ?? unserved(service);
  if (!workload) return;
  const { difference, onlyLacks } = near ?? compare(workload, selector);
  // Two cases are uncertain. Pods that another Service selects may be a different app with a similar name, and pods
  // with a ServiceAccount may add the label to themselves.
  const mayLabelItself = onlyLacks && workload.template.at('spec', 'serviceAccountName').text !== undefined;
  const isCertain = near && !mayLabelItself && (isMeant || graph.servicesOf(workload).length === 0);
  const message = `The selector ${described} matches no pod. The pods of ${titleOf(workload.manifest)} have ${difference}. Make the selector and the pod template's labels match.`;
  report(
    'selector-no-match',
    isCertain ? 'error' : 'warning',
    service,
    at,
    message,
    comparedBy(selector, workload.labels),
  );
}

function checkJobPods(service: Manifest, selected: Workload[], report: AddFinding): void {
  if (selected.every(({ isJob }) => isJob)) return;
  const servicePorts = servicePortsOf(service);
  const job = selected.find(
    (workload) =>
      workload.isJob && servicePorts.some(({ target, protocol }) => resolvePort(workload, target, protocol)),
  );
  if (!job) return;
  const own = [...(selected.find(({ isJob }) => !isJob)?.labels ?? [])].find(
    ([key, value]) => job.labels.get(key) !== value,
  );
  const fix = own ? `Add ${own.join(': ')} to the selector.` : "Give the job's pods labels of their own.";
  const message = `The selector also matches the pods of ${titleOf(job.manifest)}, which get some of the requests while they run. ${fix}`;
  report('selector-catches-job', 'warning', service, service.root.at('spec', 'selector'), message);
}

function checkOwnSelector(workload: Workload, report: AddFinding): void {
  const { manifest } = workload;
  const at = manifest.root.at('spec', 'selector');
  // A kustomize patch has part of a template, and no labels.
  if (manifest.kind === 'Pod' || workload.isJob || workload.template.at('metadata').value === undefined) return;
  const selector = manifest.kind === 'ReplicationController' ? equalities(at.labels) : requirementsOf(at);
  const unmet = selector.filter((each) => !satisfies(workload, each));
  if (unmet.length === 0) return;
  report(
    'selector-no-match',
    'error',
    manifest,
    at,
    `Its own pod template lacks ${describeSelector(unmet)}, so the API server will reject it. Make the selector and the pod template's labels match.`,
    comparedBy(unmet, workload.labels),
  );
}
