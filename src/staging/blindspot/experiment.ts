// Plans a run of `blindspot`. Nothing here changes the cluster.

import { closest } from 'fastest-levenshtein';
import type { Service } from '../../kube/objects.ts';
import { type Right, rightsIn } from '../../kube/rights.ts';
import { UsageProblem } from '../../util/problem.ts';
import { type UndoRecord, undoAnnotationOf } from '../../workload/agent/undo.ts';
import type { CheckOptions } from '../check/options.ts';
import {
  declaredPortsOf,
  isExternal,
  isHeadless,
  type NamespaceSnapshot,
  portStateOf,
  readNamespace,
} from '../check/snapshot.ts';
import type { ClusterConnection } from '../connection.ts';
import { rejectLabelsThatAttractTraffic, requireRights, rightsToCheck } from '../preflight.ts';
import { closedPortFor } from './fault.ts';
import type { ShadowFault } from './faults.ts';
import type { JournalEntry } from './journal.ts';

export interface BlindspotOptions extends CheckOptions {
  inPlace?: boolean;
  ttl: number;
  gates: string[];
  gateTimeout: number;
  /** Set for the matrix. */
  faults?: ShadowFault[];
}

/** The plan for one run. It is complete before anything is created in the cluster. */
export interface Experiment {
  service: Service;
  snapshot: NamespaceSnapshot;
  /** A port where nothing listens. */
  closed: number;
  entry: JournalEntry;
}

/** Names such as "nonprod" and "pre-prod" do not count as production. */
export const looksLikeProduction = (name: string): boolean =>
  /(^|[^a-z])(prod|production|prd|live)([^a-z]|$)/.test(
    name
      .replace(/([a-z])([A-Z])/g, '$1-$2')
      .toLowerCase()
      .replace(/(non|pre)[-_]?prod/g, ''),
  );

function rightsFor(namespace: string, { inPlace, faults, from }: BlindspotOptions): Right[] {
  const rbac = 'serviceaccounts roles.rbac.authorization.k8s.io rolebindings.rbac.authorization.k8s.io';
  const ofMatrix = 'deployments.apps ingresses.networking.k8s.io networkpolicies.networking.k8s.io';
  const own = `jobs.batch ${inPlace ? rbac : faults ? `services ${ofMatrix}` : 'services'}`;
  return [
    ...rightsToCheck([namespace], from),
    ...rightsIn(namespace, {
      create: own,
      list: own,
      delete: own,
      get: faults ? 'services deployments.apps' : 'services',
    }),
    ...(faults ? [] : rightsIn(namespace, { patch: inPlace ? 'services jobs.batch' : 'services' })),
  ];
}

/** Checks that the Service is suitable. A dry run needs only the right to read. */
export async function planExperiment(
  cluster: ClusterConnection,
  { namespace, name }: { namespace: string; name: string },
  options: BlindspotOptions,
  isDryRun = false,
): Promise<Experiment> {
  const rights = rightsFor(namespace, options);
  await requireRights(cluster, isDryRun ? rightsToCheck([namespace]).filter(({ verb }) => verb === 'list') : rights);
  await rejectLabelsThatAttractTraffic(cluster, [namespace], options.from);
  const snapshot = await readNamespace(cluster, namespace);
  const service = snapshot.services.find(({ metadata }) => metadata.name === name);
  const known = snapshot.services.map(({ metadata }) => metadata.name);
  if (!service)
    throw new UsageProblem(
      `There is no Service ${name} in namespace ${namespace}.`,
      known.length > 0 ? `Did you mean "${closest(name, known)}"?` : 'Check the namespace and the context.',
    );
  if (isHeadless(service) || isExternal(service) || !service.spec.selector) {
    throw new UsageProblem(
      `Service ${name} is headless, external or has no selector, so changing its targetPort would show nothing.`,
      'Choose a Service with a ClusterIP and a selector.',
    );
  }
  if (options.faults && !service.spec.ports?.some(({ protocol }) => protocol === 'TCP'))
    throw new UsageProblem(`Service ${name} has no TCP port, and the matrix needs one.`, 'Leave out --faults.');
  if (undoAnnotationOf(service))
    throw new UsageProblem(
      `Another blindspot run is using Service ${name}.`,
      `Wait for that run, or stop it with \`faultdrill restore --context ${cluster.access.context}\`.`,
    );
  const declared = portStateOf(snapshot, service).selected.flatMap(declaredPortsOf);
  const closed = closedPortFor(
    service,
    declared.map(({ containerPort }) => containerPort),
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
  const entry = {
    ...{ id: cluster.runId, kubeconfig, context, server },
    namespaces: [...new Set([namespace, options.from?.namespace ?? namespace])],
    service: name,
    undo: options.inPlace ? undo : undefined,
    hasPods: options.faults && true,
  };
  return { service, snapshot, closed, entry };
}
