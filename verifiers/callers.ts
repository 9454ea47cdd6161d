import type { DrillContext, Verifier } from '../src/api/app.ts';
import { livePods } from '../src/api/live.ts';
import { fail, type Observation, pass } from '../src/api/observation.ts';
import { isReady, type Pod } from '../src/kube/objects.ts';
import { callReportIn, callRequest } from '../src/workload/sample-program.ts';
import { judgeReplies, theService, times } from './replies.ts';

/** Each pod of these workloads calls `app` with no new failure. Both sides must run the sample program. Its id is `callers`. */
export function callers(names: string[], app: string): Verifier {
  const who = names.length === 1 ? names[0] : `Each of ${names.length} callers`;
  return {
    id: 'callers',
    title: `${who} reaches ${app}`,
    kind: 'traffic',
    subject: theService(app),
    async observe(context) {
      const each = await Promise.all(names.map(async (name) => ({ name, failure: await ask(context, name, app) })));
      const failing = each.filter(({ failure }) => failure);
      const { evidence, codes = [] } = failing[0]?.failure ?? {};
      if (!evidence) return pass('New calls succeed, and none fails.');
      return fail(`${failing.map(({ name }) => name).join(', ')}: ${evidence}`, ...codes);
    },
  };
}

async function ask(context: DrillContext, name: string, app: string): Promise<Observation | undefined> {
  const pods = (await livePods(context, name)).filter(isReady);
  if (pods.length === 0) return fail('no pod is ready.', 'not found');
  return (await Promise.all(pods.map((pod) => askPod(context, pod, name, app)))).find(Boolean);
}

async function askPod(context: DrillContext, pod: Pod, name: string, app: string): Promise<Observation | undefined> {
  const replies = await context.send(times(4, callRequest(pod.status?.podIP ?? '')));
  if (judgeReplies(replies, { app: name })) return fail('it does not report on its calls.', 'wrong answer');
  const reports = replies.map(callReportIn);
  const calls = reports.map(({ reply }) => reply);
  const isRising = new Set(reports.map(({ failures }) => failures)).size > 1;
  const rising = isRising ? fail('its count of failed calls is still rising.', 'earlier calls') : undefined;
  return judgeReplies(calls, { app }, 'calls') ?? rising;
}
