import { randomUUID } from 'node:crypto';
import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  isReady,
  lines,
  liveContainer,
  livePods,
  resolveTarget,
  sampleProgram,
  succeeded,
  waitFor,
} from 'faultdrill';
import { needsCredentials, secret } from '../_shared/credentials.ts';
import { clientLog, docsAt } from '../_shared/hints.ts';
import { requireClient, requireRole } from '../_shared/requirements.ts';
import { fragileWorkaround, workaround } from '../_shared/shortcuts.ts';
import { onlyCallers } from '../_shared/symptoms.ts';
import { followsRotation } from './rotation.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const { name, port } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const clientWorkload = `${client.kind.toLowerCase()}/${client.name}`;
  const { kubectl, workload, pods, patch, patchPod, restart } = commandsFor(params, app);
  const folder = params.draw.pick('folder', ['/etc/api', '/run/api', '/etc/credentials']);
  const directoryMount = { name: 'token', mountPath: folder, readOnly: true };
  const mount = (value: object) =>
    patch(clientWorkload, [
      { op: 'replace', path: `/spec/template/spec/containers/${client.containerIndex}/volumeMounts/0`, value },
    ]);

  /** Writes a new token to the Secret, and waits until every pod of the target accepts it. */
  async function rotate(context: DrillContext): Promise<void> {
    const { kube, send } = context;
    const token = randomUUID();
    await kube.patch('Secret', 'api-token', { stringData: { token } });
    await waitFor('the rotation to reach the pods', async () => {
      const servers = (await livePods(context)).filter(isReady);
      const clients = (await livePods(context, client.name)).filter(isReady);
      // The kubelet refreshes a pod's volumes when the pod changes. Otherwise it does so only about once a minute.
      for (const { metadata } of [...servers, ...clients])
        await kube.patch('Pod', metadata.name, { metadata: { annotations: { refreshed: new Date().toISOString() } } });
      const replies = await send(
        servers.map(({ status }) => sampleProgram.apiRequest(status?.podIP ?? '', port, token)),
      );
      return servers.length > 0 && replies.every(succeeded) ? undefined : 'a pod still has the old token';
    });
  }

  return {
    id: 'stale-subpath',
    hop: 'client',
    culprits: [{ kind: client.kind, name: client.name }],
    spoilers: /subpath|stale|\bmount/i,

    prepareManifests(manifests) {
      manifests.add(secret(app, 'api-token', { token: 'first-token' }));
      for (const each of [name, client.name]) {
        manifests.template(each).spec.volumes = [{ name: 'token', secret: { secretName: 'api-token' } }];
        manifests.container(each).volumeMounts = [directoryMount];
        manifests.setEnv({ TOKEN_FILE: `${folder}/token` }, each);
      }
    },
    breakManifests(manifests) {
      manifests.container(client.name).volumeMounts = [
        { ...directoryMount, mountPath: `${folder}/token`, subPath: 'token' },
      ];
    },
    inject: rotate,
    withNewPods: (context, replace) => replace().then(() => rotate(context)),
    async present(context) {
      const container = await liveContainer(context, client.name);
      return container?.volumeMounts?.some(({ subPath }) => subPath !== undefined) ?? false;
    },
    symptom: "the client's calls began to get HTTP 401",
    symptoms: onlyCallers(['HTTP 401']),
    checks: [needsCredentials(), followsRotation([name, client.name])],

    hints: [
      {
        text: `Calls from ${client.name} worked when its pod started, and fail now. Read its log. What does ${name} answer?`,
        ...clientLog(app, params, /HTTP 401/),
      },
      {
        text: "The server's log says that the client's token is not the current one. Both read the token from a file on every request, and both files come from the same Secret. So one of the files is out of date. Compare how the two pods mount the Secret.",
        run: lines(
          `${kubectl} logs ${pods} --tail 2`,
          `${kubectl} describe ${workload} ${clientWorkload} | grep -E '^Name:|from token'`,
        ),
        shows: /path="token"/,
      },
      {
        text: 'The kubelet updates a Secret volume by writing new files and switching a symlink to them. A subPath mount is bound to the original file, so the container never sees an update. A restart helps only until the token is rotated again.',
      },
    ],

    fixes: [
      {
        title: 'Mount the whole volume as a directory, without subPath',
        run: mount(directoryMount),
        tradeoff:
          'The container then gets each new token without a restart, usually within a minute or two. The mount hides any files that the image has in that directory.',
      },
    ],
    workarounds: ['restart'],
    shortcuts: [
      fragileWorkaround(
        'mount a copy of the Secret',
        lines(
          `${kubectl} get secret api-token -o yaml | sed 's/name: api-token/name: frozen/' | kubectl create -f -`,
          mount(directoryMount),
          patchPod({ volumes: [{ name: 'token', secret: { secretName: 'frozen' } }] }, client.name),
        ),
        'rotation',
      ),
      workaround(
        'mount the directory, and make the Secret immutable',
        lines(mount(directoryMount), patch('secret/api-token', { immutable: true })),
        'rotation',
      ),
      fragileWorkaround('restart the client', restart(client.name), 'cause'),
    ],

    lesson: {
      cause: 'The storefront mounted its token with subPath, so it kept the old token when the Secret was rotated.',
      blindSpot:
        'The Secret was correct, and every new pod got the current token. So a restart seemed to fix the problem each time.',
      prevention:
        'Mount each Secret as its own directory, without subPath. Rotate Secrets often in staging, so that you find this problem there first.',
      docs: docsAt('concepts/storage/volumes'),
    },
  };
};
