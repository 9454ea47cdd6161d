import { setTimeout as pause } from 'node:timers/promises';
import { detect } from '../../traffic/detect.ts';
import { isHttp } from '../../traffic/protocols.ts';
import { ask, judge } from './ask.ts';
import type { PlanResults, ProbePlan, ProbeRequest, RequestInPlan } from './messages.ts';
import { awaitSidecar } from './sidecar.ts';

/** At most 200 requests a second are sent, so that a check does not become a load test. */
const gapMs = 5;

export async function probe(plans: ProbePlan[]): Promise<PlanResults[]> {
  await awaitSidecar();
  // Each turn begins when the last one has, so a probe that gets little processor time sends more slowly.
  let turn: Promise<unknown> = Promise.resolve();
  const paced = async (request: ProbeRequest) => {
    turn = turn.then(() => pause(gapMs));
    await turn;
    return ask(request);
  };
  return Promise.all(
    plans.map(async ({ question, detect: { at = [], candidates = [] } = {}, ...plan }) => {
      const found = await Promise.all(
        at.map((address) =>
          detect(candidates, (protocol) => paced({ ...question, ...address, protocol, timeout: 2, body: undefined })),
        ),
      );
      const protocol = candidates.find((each) => found.includes(each)) ?? found.find(Boolean) ?? question.protocol;
      const sendOne = async ({ delayMs, onlyHttp, ...own }: RequestInPlan) => {
        if (onlyHttp && !isHttp(protocol)) return null;
        if (delayMs) await pause(delayMs);
        const request = { ...question, protocol, ...own };
        return judge(await paced(request), request);
      };
      const always = await Promise.all(plan.always.map(sendOne));
      const hasFailed = always.some((result) => result?.ok === false);
      return { protocol, always, onFailure: hasFailed ? await Promise.all(plan.onFailure.map(sendOne)) : [] };
    }),
  );
}
