import type { Report, Rule } from '../finding.ts';
import { type Graph, selectorOf } from '../model/graph.ts';
import { type Manifest, titleOf } from '../model/manifest.ts';
import { type NearMiss, nearMisses } from '../model/near-miss.ts';
import { describeSelector, equalities, requirementsOf, satisfies } from '../model/selector.ts';
import { servicePortsOf } from '../model/service.ts';
import { resolvePort, type Workload } from '../model/workload.ts';

export const selectors: Rule = (graph, report) => {
  const nearMiss = nearMisses(graph);
  for (const service of graph.ofKind('Service')) {
    const selector = selectorOf(service);
    // A selector with matchLabels in it is reported as malformed.
    if (selector.length === 0 || selector.some(({ key }) => /^match(Labels|Expressions)$/.test(key))) continue;
    if (graph.selectedByService(service).length > 0) checkJobPods(service, graph.selectedByService(service), report);
    else reportUnmatched(graph, service, nearMiss(service, selector), report);
  }
  for (const workload of graph.workloads) checkOwnSelector(workload, report);
};

function reportUnmatched(graph: Graph, service: Manifest, near: NearMiss | undefined, report: Report): void {
  const selector = selectorOf(service);
  const [at, described] = [service.root.at('spec', 'selector'), describeSelector(selector)];
  const [elsewhere] = graph.select(selector);
  const hasSameName = near?.workload.manifest.name === service.name;
  if (elsewhere && !hasSameName) {
    const { namespace } = elsewhere.manifest;
    const message = `The selector ${described} matches only ${titleOf(elsewhere.manifest)} in namespace ${namespace}, but a Service selects only pods in its own namespace. Put both in one namespace.`;
    report('selector-other-namespace', service.namespace ? 'error' : 'warning', service, at, message);
  } else if (near) {
    // Two cases are uncertain. Pods that another Service selects may be a different app with a similar name, and pods
    // with a ServiceAccount may add the label to themselves.
    const mayLabelItself = near.onlyLacks && near.workload.template.at('spec', 'serviceAccountName').text !== undefined;
    const certain = !mayLabelItself && (hasSameName || graph.servicesOf(near.workload).length === 0);
    const message = `The selector ${described} matches no pod. The pods of ${titleOf(near.workload.manifest)} have ${near.difference}. Make the selector and the pod template's labels match.`;
    report('selector-no-match', certain ? 'error' : 'warning', service, at, message);
  } else {
    const message = `The selector ${described} matches no pod in these files. Correct it, or lint the workload's manifest too.`;
    report('selector-no-match', 'warning', service, at, message);
  }
}

function checkJobPods(service: Manifest, selected: Workload[], report: Report): void {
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

function checkOwnSelector(workload: Workload, report: Report): void {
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
  );
}
