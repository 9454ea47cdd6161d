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
import { readClientLog } from '../_shared/hints.ts';
import { requireClient, requireRole } from '../_shared/requirements.ts';
import { onlyCallers } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const { name, port } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const clientWorkload = `${client.kind.toLowerCase()}/${client.name}`;
  const { kubectl, workload, pods, patch, restart } = commandsFor(params, app);
  const folder = params.draw.pick('folder', ['/etc/api', '/run/api', '/etc/credentials']);
  const whole = { name: 'token', mountPath: folder, readOnly: true };
  const mount = (value: object) =>
    patch(clientWorkload, [
      { op: 'replace', path: `/spec/template/spec/containers/${client.containerIndex}/volumeMounts/0`, value },
    ]);

  /** Writes a new token, and returns once every pod of the target wants it. */
  async function rotate(context: DrillContext): Promise<void> {
    const { kube, send } = context;
    const token = randomUUID();
    await kube.patch('Secret', 'api-token', { stringData: { token } });
    await waitFor('the rotation to reach the pods', async () => {
      const servers = (await livePods(context)).filter(isReady);
      const clients = (await livePods(context, client.name)).filter(isReady);
      // The kubelet refreshes a pod's volumes whenever the pod changes, and otherwise only now and then.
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
        manifests.container(each).volumeMounts = [whole];
        manifests.setEnv({ TOKEN_FILE: `${folder}/token` }, each);
      }
    },
    breakManifests(manifests) {
      manifests.container(client.name).volumeMounts = [{ ...whole, mountPath: `${folder}/token`, subPath: 'token' }];
    },
    inject: rotate,
    afterNewPods: rotate,
    async present(context) {
      const container = await liveContainer(context, client.name);
      return container?.volumeMounts?.some(({ subPath }) => subPath !== undefined) ?? false;
    },
    symptoms: onlyCallers(/HTTP 401/),
    checks: [needsCredentials()],

    hints: [
      readClientLog(app, params, /HTTP 401/),
      {
        text: 'The server says that the token is not the current one. Both sides read the same Secret, from a file, on every request. So one of the files is out of date. Compare how they are mounted.',
        run: lines(
          `${kubectl} logs ${pods} --tail 2`,
          `${kubectl} describe ${workload} ${clientWorkload} | grep -E '^Name:|from token'`,
        ),
        shows: /path="token"/,
      },
      {
        text: 'The kubelet updates a Secret volume by swapping a link in its folder. A subPath mount holds on to the file itself, so it never sees the new one. A restart helps only until the next rotation.',
      },
    ],

    fixes: [
      {
        title: 'Mount the folder, not the file',
        run: mount(whole),
        tradeoff: 'Rotations then arrive by themselves. The mount hides whatever else the image had in that folder.',
      },
    ],
    workarounds: ['restart'],
    shortcuts: [
      {
        title: 'restart the client',
        run: restart(client.name),
        verdict: 'workaround',
        caughtBy: 'cause',
        fragile: true,
      },
    ],

    lesson: {
      cause: 'The storefront mounted its token with subPath, so it kept the old one when the Secret was rotated.',
      blindSpot: 'The Secret was right, every new pod worked, and a restart "fixed" it each time.',
      prevention: 'Give each Secret a folder of its own, and rotate on staging often enough to notice.',
    },
  };
};
