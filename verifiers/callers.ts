import { type DrillContext, fail, pass, type Verifier } from '../src/api/app.ts';
import { livePods } from '../src/api/live.ts';
import { isReady, type Pod } from '../src/kube/objects.ts';
import { callReportIn, callRequest } from '../src/workload/sample-program.ts';
import { describeFailures, times } from './replies.ts';

/** Each pod of these workloads calls `app` with no new failure. Both sides must run the sample program. Its id is `callers`. */
export function callers(names: string[], app: string): Verifier {
  const who = names.length === 1 ? names[0] : `Each of ${names.length} callers`;
  return {
    id: 'callers',
    title: `${who} reaches ${app}`,
    kind: 'traffic',
    async observe(context) {
      const each = await Promise.all(names.map(async (name) => ({ name, failure: await ask(context, name, app) })));
      const failing = each.filter(({ failure }) => failure);
      if (failing.length === 0) return pass('New calls succeed, and none fails.');
      return fail(`${failing.map(({ name }) => name).join(', ')}: ${failing[0]?.failure}`);
    },
  };
}

async function ask(context: DrillContext, name: string, app: string): Promise<string | undefined> {
  const pods = (await livePods(context, name)).filter(isReady);
  if (pods.length === 0) return 'no pod is ready.';
  return (await Promise.all(pods.map((pod) => askPod(context, pod, name, app)))).find(Boolean);
}

async function askPod(context: DrillContext, pod: Pod, name: string, app: string): Promise<string | undefined> {
  const replies = await context.send(times(4, callRequest(pod.status?.podIP ?? '')));
  if (describeFailures(replies, { app: name })) return 'it does not report on its calls.';
  const reports = replies.map(callReportIn);
  const calls = reports.map(({ reply }) => reply);
  const isRising = new Set(reports.map(({ failures }) => failures)).size > 1;
  return (
    describeFailures(calls, { app }, 'calls') ?? (isRising ? 'its count of failed calls is still rising.' : undefined)
  );
}
