import { type CallReport, type DrillContext, fail, isReady, type Pod, pass, type Verifier } from '../src/api/index.ts';
import { complaintAbout, times } from './replies.ts';

/** Each pod of the named Deployments calls `app` for real, with fresh successes and not one new failure. */
export function callers(names: string[], app: string): Verifier {
  const who = names.length === 1 ? names[0] : `Each of ${names.length} callers`;
  return {
    id: 'callers',
    title: `${who} reaches ${app}`,
    kind: 'traffic',
    async observe(context) {
      const each = await Promise.all(names.map(async (name) => ({ name, complaint: await ask(context, name, app) })));
      const failing = each.filter(({ complaint }) => complaint);
      if (failing.length === 0) return pass('Fresh successes, and no new failure.');
      return fail(`${failing.map(({ name }) => name).join(', ')}: ${failing[0]?.complaint}`);
    },
  };
}

async function ask(context: DrillContext, name: string, app: string): Promise<string | undefined> {
  const pods = (await context.kube.list('Pod', { app: name })).filter(isReady);
  if (pods.length === 0) return 'no pod is ready.';
  return (await Promise.all(pods.map((pod) => askPod(context, pod, name, app)))).find(Boolean);
}

async function askPod(context: DrillContext, pod: Pod, name: string, app: string): Promise<string | undefined> {
  const request = {
    protocol: 'http',
    host: pod.status?.podIP ?? '',
    port: 8080,
    path: '/call',
    timeoutMs: 12_000,
  } as const;
  const replies = await context.send(times(4, request));
  if (complaintAbout(replies, { app: name })) return 'it does not report on its calls.';
  const reports = replies.map((reply): CallReport => JSON.parse(reply.body ?? ''));
  const complaint = complaintAbout(
    reports.map(({ reply }) => reply),
    { app },
    'calls',
  );
  const counts = new Set(reports.map(({ failures }) => failures));
  return complaint ?? (counts.size > 1 ? 'its count of failed calls is still rising.' : undefined);
}
