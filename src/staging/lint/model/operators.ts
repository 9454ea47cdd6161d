import type { Graph } from './graph.ts';
import { memoize } from './lookup.ts';
import type { Requirement } from './selector.ts';
import { templateIn } from './workload.ts';

/** Custom resources that only route to pods, watch them or scale them. */
const makesNoPods =
  /\.k8s\.io$|istio\.io$|cert-manager\.io$|openshift\.io$|keda\.sh$|external-secrets\.io$|bitnami\.com$/;

/** The names, the kinds and the labels for pods of the custom resources, from which operators make pod labels. */
const wordsIn = memoize((graph: Graph): Set<string> => {
  const resources = graph.manifests.filter(
    (manifest) =>
      manifest.group.includes('.') &&
      !makesNoPods.test(manifest.group) &&
      !/(Monitor|Rule|Policy|Template)$/.test(manifest.kind) &&
      !templateIn(manifest),
  );
  return new Set(
    resources.flatMap(({ name, kind, root }) => [
      name,
      kind.toLowerCase(),
      ...[...root.all('spec.podLabels|labels'), ...root.all('spec.podMetadata|inheritedMetadata.labels')].flatMap(
        ({ labels }) => [...labels.values()],
      ),
    ]),
  );
});

/** Whether the selector may be for pods that an operator makes from a custom resource of the input. */
export const mayBeOperatorPods = (graph: Graph, selector: Requirement[]): boolean =>
  selector.some(({ values }) => values.some((value) => wordsIn(graph).has(value)));
