import { setTimeout as pause } from 'node:timers/promises';
import { detect } from './detect.ts';
import { isHttp, type PlanResults, type ProbePlan, type ProbeRequest, type RequestInPlan } from './protocol.ts';
import { send } from './send.ts';

/** At most 200 requests a second are sent, so that a check does not become a load test. */
const gapMs = 5;

export async function probe(plans: ProbePlan[]): Promise<PlanResults[]> {
  await awaitSidecar();
  // Each turn begins when the last one has, so a probe that gets little processor time sends more slowly.
  let turn: Promise<unknown> = Promise.resolve();
  const paced = async (request: ProbeRequest) => {
    turn = turn.then(() => pause(gapMs));
    await turn;
    return send(request);
  };
  return Promise.all(
    plans.map(async ({ question, detect: { at = [], types = [] } = {}, ...plan }) => {
      const found = await Promise.all(at.map((address) => detect({ ...question, ...address }, types, paced)));
      const type = types.find((each) => found.includes(each)) ?? found.find(Boolean) ?? question.type;
      const sendOne = async ({ delayMs, onlyHttp, ...request }: RequestInPlan) => {
        if (onlyHttp && !isHttp(type)) return null;
        if (delayMs) await pause(delayMs);
        return paced({ ...question, type, ...request });
      };
      const always = await Promise.all(plan.always.map(sendOne));
      const hasFailed = always.some((result) => result?.ok === false);
      return { type, always, onFailure: hasFailed ? await Promise.all(plan.onFailure.map(sendOne)) : [] };
    }),
  );
}

/**
 * A mesh redirects the pod's connections to a sidecar, and until that listens they are all refused. The API server's
 * Service is the one address that every cluster has. See https://github.com/linkerd/linkerd2/issues/2704.
 */
async function awaitSidecar(): Promise<void> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  for (let tries = 0; host && tries < 100; tries += 1) {
    const { outcome } = await send({ type: 'connect', host, port: Number(port), seconds: 0.1 });
    if (outcome !== 'refused') return;
    await pause(200);
  }
}
