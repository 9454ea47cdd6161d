import { randomUUID } from 'node:crypto';
import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  isReady,
  lines,
  liveContainer,
  succeeded,
  waitFor,
} from '../../src/api/index.ts';
import { askTheClient, clientOf, onlyCallers, secret, strangersRefused } from '../_shared/helpers.ts';

export const staleSubpath: FaultMaker = (app, params) => {
  const { name, port } = app.target;
  const client = clientOf(app);
  const { kubectl, patch, restart } = commandsFor(params, app.target);
  const folder = params.draw.pick('folder', ['/etc/api', '/run/api', '/etc/credentials']);
  const whole = { name: 'token', mountPath: folder, readOnly: true };
  const mount = (value: object) =>
    patch(`deployment/${client}`, [{ op: 'replace', path: '/spec/template/spec/containers/0/volumeMounts/0', value }]);

  /** Writes a new token, and returns once every pod of the target wants it. */
  async function rotate({ kube, send }: DrillContext): Promise<void> {
    const token = randomUUID();
    await kube.patch('Secret', 'api-token', { stringData: { token } });
    await waitFor('the rotation to reach the pods', async () => {
      const pods = (await kube.list('Pod', { team: app.team })).filter(isReady);
      // The kubelet refreshes a pod's volumes whenever the pod changes, and otherwise only now and then.
      for (const { metadata } of pods)
        await kube.patch('Pod', metadata.name, { metadata: { annotations: { refreshed: new Date().toISOString() } } });
      const servers = pods.filter(({ metadata }) => metadata.labels?.app === name);
      const replies = await send(
        servers.map(({ status }) => ({
          protocol: 'http',
          host: status?.podIP ?? '',
          port,
          path: '/api',
          headers: { 'x-token': token },
        })),
      );
      return servers.length > 0 && replies.every(succeeded) ? undefined : 'a pod still has the old token';
    });
  }

  return {
    id: 'stale-subpath',
    hop: 'client',
    culprits: [{ kind: 'Deployment', name: client }],
    spoilers: /subpath|stale|\bmount/i,

    prepareManifests(manifests) {
      manifests.add(secret(app, 'api-token', { token: 'first-token' }));
      for (const each of [name, client]) {
        manifests.template(each).spec.volumes = [{ name: 'token', secret: { secretName: 'api-token' } }];
        manifests.container(each).volumeMounts = [whole];
        manifests.setEnv({ TOKEN_FILE: `${folder}/token` }, each);
      }
    },
    breakManifests(manifests) {
      manifests.container(client).volumeMounts = [{ ...whole, mountPath: `${folder}/token`, subPath: 'token' }];
    },
    inject: rotate,
    afterNewPods: rotate,
    async present(context) {
      const container = await liveContainer(context, client);
      return container?.volumeMounts?.some(({ subPath }) => subPath !== undefined) ?? false;
    },
    symptoms: onlyCallers(/HTTP 401/),
    checks: [strangersRefused(app)],

    hints: [
      askTheClient(app, params, /HTTP 401/),
      {
        text: 'The server says that the token is not the current one. Both sides read the same Secret, from a file, on every request. So one of the files is out of date. Compare how they are mounted.',
        run: lines(
          `${kubectl} logs -l app=${name} --tail 2`,
          `${kubectl} describe deployments ${name} ${client} | grep -E '^Name:|from token'`,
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
      { title: 'restart the client', run: restart(client), verdict: 'workaround', caughtBy: 'cause', fragile: true },
    ],

    lesson: {
      cause: 'The storefront mounted its token with subPath, so it kept the old one when the Secret was rotated.',
      blindSpot: 'The Secret was right, every new pod worked, and a restart "fixed" it each time.',
      prevention: 'Give each Secret a folder of its own, and rotate on staging often enough to notice.',
    },
  };
};
