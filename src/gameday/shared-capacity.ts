// Whether a shared cluster has room for a namespace for each team.

import { previewPlan } from '../drill/plan/plan.ts';
import type { Controller, Kube, NodeObject, Pod, PodSpec } from '../kube/objects.ts';
import { hasEnded, tolerate } from '../kube/objects.ts';
import { amountOf } from '../kube/quantity.ts';
import { Problem } from '../util/problem.ts';
import { sum } from '../util/sum.ts';
import type { RoundSpec } from './team/current-round.ts';

/** A number of pods, and the cores that they request. */
export interface Requests {
  pods: number;
  cpu: number;
}

/** What the team's LimitRange gives a container that requests nothing. The team's terminal requests as much. */
const defaultCpu = 0.01;

const cpuOf = ({ containers }: PodSpec, otherwise: number): number =>
  sum(containers.map(({ resources }) => amountOf(resources?.requests?.cpu ?? resources?.limits?.cpu ?? otherwise)));

/** The pods of the largest round, and the team's terminal. */
export function requestsPerTeam(specs: RoundSpec[]): Requests {
  const rounds = specs.map(({ scenario, choice }) =>
    previewPlan(scenario, choice.seed).objects.flatMap((object): PodSpec[] => {
      const { spec } = object as Controller;
      // An operator's own kind may have replicas and no template.
      const pod = spec?.template?.spec ?? { containers: [] };
      return object.kind === 'Pod' ? [(object as Pod).spec] : Array.from({ length: spec?.replicas ?? 0 }, () => pod);
    }),
  );
  return {
    pods: 1 + Math.max(...rounds.map((pods) => pods.length)),
    cpu: defaultCpu + Math.max(...rounds.map((pods) => sum(pods.map((pod) => cpuOf(pod, defaultCpu))))),
  };
}

/** What is left on the nodes that accept a pod without tolerations. */
export function roomOn(nodes: NodeObject[], pods: Pod[]): Requests {
  const open = nodes.filter(
    ({ spec }) =>
      !spec?.unschedulable && !spec?.taints?.some((taint) => 'effect' in taint && taint.effect !== 'PreferNoSchedule'),
  );
  const names = new Set(open.map(({ metadata }) => metadata.name));
  const running = pods.filter((pod) => names.has(pod.spec.nodeName ?? '') && !hasEnded(pod));
  return {
    pods: allocatable(open, 'pods') - running.length,
    cpu: allocatable(open, 'cpu') - sum(running.map(({ spec }) => cpuOf(spec, 0))),
  };
}

const allocatable = (nodes: NodeObject[], resource: keyof Requests): number =>
  sum(nodes.map(({ status }) => amountOf(status?.allocatable?.[resource] ?? 0)));

/**
 * Throws if the event needs more pods than the nodes allow. If other pods leave too little room, it only returns a
 * warning, because the cluster may add nodes. The check is skipped if the user may not list nodes.
 */
export async function checkCluster(
  kube: Kube,
  teams: number,
  perTeam: Requests,
  isOwn: (namespace: string) => boolean,
): Promise<string | undefined> {
  const nodes = await kube.list('Node').catch(tolerate(403));
  if (!nodes) return undefined;
  const maxPods = allocatable(nodes, 'pods');
  if (teams * perTeam.pods > maxPods)
    throw new Problem(
      `The event needs ${teams * perTeam.pods} pods, but the cluster's nodes allow only ${maxPods}.`,
      'Add nodes, or list fewer teams.',
    );
  const pods = (await kube.in('').list('Pod').catch(tolerate(403))) ?? [];
  const others = pods.filter(({ metadata }) => !isOwn(metadata.namespace ?? ''));
  const room = roomOn(nodes, others);
  const fitting = Math.max(0, Math.floor(Math.min(room.pods / perTeam.pods, room.cpu / perTeam.cpu)));
  if (fitting >= teams) return undefined;
  const millicores = (cores: number) => `${Math.round(cores * 1000)}m`;
  return `The cluster has room for about ${fitting} of the ${teams} teams. Each needs ${perTeam.pods} pods that request ${millicores(perTeam.cpu)} of CPU, and the nodes have ${room.pods} pods and ${millicores(room.cpu)} left. Unless the cluster adds nodes, the other teams' pods will stay Pending.`;
}
