import type { Verifier } from '../../api/app.ts';
import { unknown } from '../../api/observation.ts';
import { routingSeconds } from '../../probe/probe.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunningDrill } from '../running.ts';
import type { Result } from '../store/verdict.ts';
import { closedGate } from './gate.ts';
import { allPass, observeAll } from './observe.ts';
import { excuseLostNode } from './on-node.ts';

/** All checks but the guards and those that disrupt. */
export const pathChecks = ({ checks }: Plan): Verifier[] =>
  checks.filter(({ kind, disrupts }) => kind !== 'guard' && !disrupts);

/** Runs them once kube-proxy has applied every change. */
export async function observePaths(drill: RunningDrill): Promise<Result[]> {
  const closed = await closedGate(drill);
  if (closed) return [closed.result];
  const routes = await drill.context.awaitRouting();
  const paths = await excuseLostNode(drill, await observeAll(drill, pathChecks(drill.plan)));
  // If every path passes, the guard `components` reports this.
  return routes || allPass(paths) ? paths : [...paths, noRouting];
}

const noRouting: Result = {
  id: 'routing',
  title: 'Changes to Services take effect',
  kind: 'traffic',
  ...unknown(
    `A new Service got no traffic within ${routingSeconds} s. So a change to a Service may have no effect yet.`,
  ),
};
