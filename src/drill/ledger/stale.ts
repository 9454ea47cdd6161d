// Finds the workloads whose pods say nothing about the next one, because something that they read at their start may
// have changed since.

import { podOf, templateOf } from '../../api/target.ts';
import type { AuditEntry } from '../../cluster/audit.ts';
import { groupOf, isKind, isWorkload, keyOf } from '../../kube/kinds.ts';
import type { Controller, KubeObject, Pod, PodTemplate } from '../../kube/objects.ts';
import { isReady } from '../../kube/objects.ts';
import { keepsFiles, podsOf } from '../../kube/workload.ts';
import { groupBy } from '../../util/group.ts';
import { valueAt } from '../changes/fields.ts';
import { isAbout, isWrite } from '../changes/played.ts';
import type { Ledger } from './ledger.ts';
import { isAsHealthy } from './ledger.ts';
import { isUsedByName, names } from './names.ts';
import { changesInPods, changesOnNodes, createdPods } from './shells.ts';

/** Something that the player has done, and the workloads that may read its result. */
interface Cause {
  /** Only a pod that started between these times has not seen the result. */
  from?: number;
  at: number;
  /** The pod that a command ran in. In a StatefulSet, no other one has its volume. */
  pod?: string;
  concerns(workload: KubeObject): boolean;
}

/** A pod reads none of these. Admission is asked by the guard `lasts`, and policies are tried by `reach`. */
const unread =
  /^(Ingress|NetworkPolicy|PodDisruptionBudget|HorizontalPodAutoscaler|ResourceQuota|CronJob|Job|Pod|Endpoints|EndpointSlice|(Validating|Mutating)\w+)$/;

/** A controller that replaces its pods has already tried its new template. */
function keepsOldPods({ kind, spec: { updateStrategy } }: Controller): boolean {
  return (
    kind === 'ReplicationController' ||
    updateStrategy?.type === 'OnDelete' ||
    Boolean(updateStrategy?.rollingUpdate?.partition)
  );
}

/** Whether a new pod of the workload may read the object, or the fields of it that have changed. */
function reads(workload: KubeObject, object: KubeObject, paths: string[], isOwn: boolean, now: KubeObject[]): boolean {
  const { spec } = templateOf(workload);
  const hasChanged = (pattern: RegExp) => paths.length === 0 || paths.some((path) => pattern.test(path));
  if (unread.test(object.kind)) return false;
  if (isUsedByName(object)) return names(workload, object);
  if (isWorkload(object))
    return keyOf(object) === keyOf(workload) && keepsOldPods(workload as Controller) && hasChanged(/^spec template/);
  if (object.kind === 'PersistentVolume')
    return now.some(
      (claim) => valueAt(claim, ['spec', 'volumeName']) === object.metadata.name && names(workload, claim),
    );
  const { namespace = workload.metadata.namespace } = object.metadata;
  if (!isOwn || namespace !== workload.metadata.namespace) return false;
  // A pod gets a variable with the address and each port of every Service in its namespace.
  if (isKind(object, 'Service'))
    return spec.enableServiceLinks !== false && hasChanged(/^$|^spec ports(?!.* (target|node)Port$)/);
  return groupOf(object) !== 'rbac.authorization.k8s.io' || spec.automountServiceAccountToken !== false;
}

const timeOf = ({ requestReceivedTimestamp }: AuditEntry): number => Date.parse(requestReceivedTimestamp);

function objectCauses(
  { entries, changed, now, requests, writtenAt }: Ledger,
  isOwn: (workload: KubeObject) => boolean,
): Cause[] {
  const writes = requests?.filter(isWrite) ?? [];
  const byObject = groupBy(entries, ({ object }) => keyOf(object));
  const written = new Set(writes.map(({ objectRef }) => objectRef?.name));
  const putBack = now.filter((object) => written.has(object.metadata.name) && !byObject.has(keyOf(object)));
  return [...changed.map(({ object }) => object), ...putBack].flatMap((object): Cause[] => {
    const all = byObject.get(keyOf(object));
    const paths = all?.flatMap(({ account, path }) =>
      account === 'restored' || account === 'harmless' ? [] : path.join(' '),
    );
    const times = writes.filter((write) => isAbout(object, write)).map(timeOf);
    if (paths ? paths.length === 0 : times.length < 2) return [];
    // What was changed and put back has misled only a pod that started in between.
    const [from, at] = [all ? undefined : times[0], times.at(-1) ?? writtenAt[keyOf(object)] ?? Infinity];
    return [{ from, at, concerns: (workload) => reads(workload, object, paths ?? [], isOwn(workload), now) }];
  });
}

function shellCauses(ledger: Ledger, isOwn: (workload: KubeObject) => boolean): Cause[] {
  const { pods, entries, requests = [] } = ledger;
  const hasFiles = (workload: KubeObject) => keepsFiles(podOf(workload) as PodTemplate);
  // Without a volume, nothing that a shell did reaches the next pod. It can only have hidden that a fix is missing.
  const mayHide = !isAsHealthy(entries);
  const inPods = changesInPods(ledger).map(({ at, namespace, pod }): Cause => {
    const isThere = (workload: KubeObject) =>
      workload.metadata.namespace === namespace && podsOf(workload, pods).some(({ metadata }) => metadata.name === pod);
    return { at: Date.parse(at), pod, concerns: (workload) => isThere(workload) && (mayHide || hasFiles(workload)) };
  });
  // A pod of the player's own may write to a volume for as long as it is used.
  const mounting = createdPods(ledger).filter(({ requestObject }) =>
    /"(claimName|hostPath)"/.test(JSON.stringify(requestObject)),
  );
  const inVolumes = mounting.map(({ objectRef }): Cause => {
    const own = requests.filter(
      (each) => each.objectRef?.name === objectRef?.name && (isWrite(each) || each.objectRef?.subresource === 'exec'),
    );
    return { at: Math.max(...own.map(timeOf)), concerns: (workload) => isOwn(workload) && hasFiles(workload) };
  });
  return [
    ...inPods,
    ...inVolumes,
    ...changesOnNodes(ledger).map(({ at }) => ({ at: Date.parse(at), concerns: isOwn })),
  ];
}

/** A pod may wait long for a node or a volume, and reads its files only then. The API gives times in whole seconds. */
function startOf({ metadata, status }: Pod): number {
  const mounted = status?.conditions?.find(({ type }) => type === 'PodReadyToStartContainers')?.lastTransitionTime;
  // The kubelet reports that condition a moment late.
  return Math.max(Date.parse(metadata.creationTimestamp ?? ''), Date.parse(mounted ?? '') - 3000 || 0);
}

/** `isOwn` says whether a workload is the player's. The others count only if an object that they name has changed. */
export function staleWorkloads(ledger: Ledger, isOwn: (workload: KubeObject) => boolean): KubeObject[] {
  const causes = [...objectCauses(ledger, isOwn), ...shellCauses(ledger, isOwn)];
  const workloads = ledger.now.filter((object) => isWorkload(object) && (object.kind !== 'Pod' || isOwn(object)));
  return workloads.filter((workload) => {
    const ready = podsOf(workload, ledger.pods).filter(isReady);
    return causes.some(({ from = -Infinity, at, pod, concerns }) => {
      const witnesses = ready.filter(
        ({ metadata }) => !pod || workload.kind !== 'StatefulSet' || metadata.name === pod,
      );
      const newest = Math.max(...witnesses.map(startOf));
      return witnesses.length > 0 && newest + 1000 > from && newest <= at && concerns(workload);
    });
  });
}
