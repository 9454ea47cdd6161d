import { jobState, logOf } from '../../probe/job.ts';
import { poll } from '../../util/poll.ts';
import { Problem } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { markOn, type Undo, unlessChanged } from '../../workload/agent/undo.ts';
import type { Staging } from '../reach.ts';
import type { Entry } from './journal.ts';
import { editorOf, isAsItWas, patchService } from './restore.ts';
import { makeKeeper, type Subject } from './subject.ts';

/** How long the restorer may take to start, and how long past the deadline it goes on trying if the API server is away. */
const [startSeconds, persistSeconds] = [120, 3600];

export function inPlace(staging: Staging, entry: Entry, undo: Undo, ttl: number, progress: Progress): Subject {
  const read = () => staging.kube.in(undo.namespace).get('Service', undo.service);
  return {
    name: undo.service,
    async breakIt() {
      await progress.step('Starting the restorer, and proving its rights', () =>
        startRestorer(staging, entry, undo, ttl),
      );
      const live = await read();
      if (!live || markOn(live)?.id !== undo.id || !isAsItWas(live, undo))
        throw new Problem(
          `Service ${undo.service} was changed meanwhile, so nothing was broken.`,
          'Run the command again once it is quiet.',
        );
      // If the restorer has come and gone since that read, however long ago it was, this patch is refused.
      const steps = undo.ports.map((_port, index) => ({
        op: 'replace',
        path: `/spec/ports/${index}/targetPort`,
        value: undo.closed,
      }));
      await progress.step(`Breaking ${undo.service} for at most ${ttl} s`, () =>
        patchService(staging, undo, unlessChanged(live, steps)),
      );
    },
    async lapse() {
      const live = await read();
      if (live?.metadata.uid !== undo.uid) return 'The Service was deleted meanwhile.';
      if (live.spec.ports?.every(({ targetPort }) => targetPort === undo.closed)) return undefined;
      const editor = editorOf(live);
      if (!editor) return `The ${ttl} s were up, and the Service was restored. Give a longer --ttl.`;
      return isAsItWas(live, undo)
        ? `The fault was reverted by ${editor}, as a GitOps controller does. Pause its sync for this Service, or leave out --in-place.`
        : `The Service's ports were edited meanwhile by ${editor}.`;
    },
  };
}

/** Returns once the restorer has written its mark on the Service, which takes the very rights that the undo takes. */
async function startRestorer(staging: Staging, entry: Entry, undo: Undo, ttl: number): Promise<void> {
  const kube = staging.kube.in(undo.namespace);
  const metadata = await makeKeeper(staging, entry, ttl, startSeconds + ttl + persistSeconds);
  const { name } = metadata;
  const apiGroup = 'rbac.authorization.k8s.io';
  const rules = [{ apiGroups: [''], resources: ['services'], resourceNames: [undo.service], verbs: ['get', 'patch'] }];
  await kube.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
  await kube.create({ apiVersion: `${apiGroup}/v1`, kind: 'Role', metadata, rules });
  await kube.create({
    apiVersion: `${apiGroup}/v1`,
    kind: 'RoleBinding',
    metadata,
    roleRef: { apiGroup, kind: 'Role', name },
    subjects: [{ kind: 'ServiceAccount', name, namespace: undo.namespace }],
  });
  await kube.patch('Job', name, { spec: { parallelism: 1 } });

  const look = async () => {
    const [live, state] = await Promise.all([
      kube.get('Service', undo.service),
      jobState(staging.api, staging.kube, undo.namespace, name),
    ]);
    const log = state.pod?.status?.phase === 'Running' ? await logOf(staging.api, state.pod, 'restorer') : '';
    const errors = log.split('\n').filter((line) => line.includes(' error: '));
    const failed = state.pod?.status?.phase === 'Failed' ? 'its pod failed' : undefined;
    return { marked: live && markOn(live)?.id === undo.id, obstacle: state.obstacle ?? failed ?? errors[2] };
  };
  const { marked, obstacle } = await poll(look, (seen) => Boolean(seen.marked || seen.obstacle), {
    seconds: startSeconds,
    everyMs: 150,
  });
  if (!marked)
    throw new Problem(
      `The restorer did not prove its rights, so nothing was broken: ${obstacle ?? 'it did not start'}`,
      'It needs --probe-image to run, and to reach the API server from that namespace.',
    );
}
