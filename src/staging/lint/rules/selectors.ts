import type { Rule, Say } from '../finding.ts';
import { type Graph, selectorOf } from '../graph.ts';
import { type Item, titleOf } from '../items.ts';
import { type NearMiss, nearMisses } from '../near-miss.ts';
import { type Pods, resolve } from '../pods.ts';
import { describeSelector, equalities, meets, requirementsOf } from '../selector.ts';
import { mappingsOf } from '../services.ts';

export const selectors: Rule = (graph, say) => {
  const nearMiss = nearMisses(graph);
  for (const service of graph.ofKind('Service')) {
    const selector = selectorOf(service);
    // A selector with matchLabels in it is reported as malformed.
    if (selector.length === 0 || selector.some(({ key }) => /^match(Labels|Expressions)$/.test(key))) continue;
    if (graph.behind(service).length > 0) caughtJobs(service, graph.behind(service), say);
    else unmatched(graph, service, nearMiss(service, selector), say);
  }
  for (const pods of graph.pods) ownSelector(pods, say);
};

function unmatched(graph: Graph, service: Item, near: NearMiss | undefined, say: Say): void {
  const selector = selectorOf(service);
  const [at, asked] = [service.root.at('spec', 'selector'), describeSelector(selector)];
  const [elsewhere] = graph.select(selector);
  const isNamesake = near?.pods.item.name === service.name;
  if (elsewhere && !isNamesake) {
    const { namespace } = elsewhere.item;
    const message = `The selector ${asked} matches only ${titleOf(elsewhere.item)} in namespace ${namespace}, and a Service sees only its own. Put both in one namespace.`;
    say('selector-other-namespace', service.namespace ? 'error' : 'warning', service, at, message);
  } else if (near) {
    // Pods that another Service does reach may be a neighbour with a like name, and pods with an identity may label themselves.
    const mayLabelItself = near.onlyLacks && near.pods.template.at('spec', 'serviceAccountName').text !== undefined;
    const certain = !mayLabelItself && (isNamesake || graph.servicesOf(near.pods).length === 0);
    const message = `The selector ${asked} matches no pod. The pods of ${titleOf(near.pods.item)} have ${near.difference}. Make the selector and the pod template's labels agree.`;
    say('selector-no-match', certain ? 'error' : 'warning', service, at, message);
  } else {
    const message = `The selector ${asked} matches no pod in these files. Correct it, or lint the workload's manifest too.`;
    say('selector-no-match', 'warning', service, at, message);
  }
}

function caughtJobs(service: Item, selected: Pods[], say: Say): void {
  if (selected.every(({ isJob }) => isJob)) return;
  const mappings = mappingsOf(service);
  const job = selected.find(
    (pods) => pods.isJob && mappings.some(({ target, protocol }) => resolve(pods, target, protocol)),
  );
  if (!job) return;
  const own = [...(selected.find(({ isJob }) => !isJob)?.labels ?? [])].find(
    ([key, value]) => job.labels.get(key) !== value,
  );
  const fix = own ? `Add ${own.join(': ')} to the selector.` : "Give the job's pods labels of their own.";
  const message = `The selector also matches the pods of ${titleOf(job.item)}, which take a share of the requests while they run. ${fix}`;
  say('selector-catches-job', 'warning', service, service.root.at('spec', 'selector'), message);
}

function ownSelector(pods: Pods, say: Say): void {
  const { item } = pods;
  const at = item.root.at('spec', 'selector');
  // A kustomize patch has part of a template, and no labels.
  if (item.kind === 'Pod' || pods.isJob || pods.template.at('metadata').value === undefined) return;
  const selector = item.kind === 'ReplicationController' ? equalities(at.labels) : requirementsOf(at);
  const unmet = selector.filter((each) => !meets(pods, each));
  if (unmet.length === 0) return;
  say(
    'selector-no-match',
    'error',
    item,
    at,
    `Its own pod template lacks ${describeSelector(unmet)}, so the API server will refuse it. Make the two agree.`,
  );
}
