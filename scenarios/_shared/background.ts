import {
  type App,
  type Background,
  type Controller,
  type InnocentCommit,
  type Manifests,
  type ScenarioParams,
  sampleProgram,
} from 'faultdrill';
import { passwordOf, secret } from './credentials.ts';
import { checkerOf, memoryPolicy, quota, webhook } from './objects/admission.ts';
import { batchPolicy, cronJob, peerService, peers } from './objects/neighbours.ts';
import { configNameOf, settingsRole, useConfigMap } from './objects/settings.ts';
import { healthyManifests } from './requirements.ts';

const contact = 'example.com/contact';

/** Such a Service needs no pods, and gives a pod no variables. Its name points into the cluster, so no lookup leaves it. */
const alias = (name: string) =>
  peerService(name, { type: 'ExternalName', externalName: `${name}.platform.svc.cluster.local` });

/**
 * Adds a harmless version of each object that a built-in fault brings: a quota, admission rules, a NetworkPolicy, Secrets,
 * a Role, a CronJob and other teams' Services. An app with a repository also gets commits before and after the faults' changes.
 */
export function background(app: App, params: ScenarioParams): Background {
  const { name, client } = app.target;
  const container = healthyManifests(app).container();
  const readsConfigMap = sampleProgram.runsIn(params, container) && !container.envFrom;
  // Secrets do not belong in a repository, so there another team manages them.
  const owner = app.repository ? { team: 'security' } : app;
  const batch = { workload: 'batch' };

  function prepareManifests(manifests: Manifests): void {
    manifests.addMissing(
      ...peers.map(([peer]) => alias(peer)),
      ...[name, client].flatMap((each) =>
        each ? secret(owner, `${each}-login`, { password: passwordOf(params) }) : [],
      ),
      secret(owner, 'api-token', { token: 'first-token' }),
      ...settingsRole(app, params),
      ...cronJob(app, params),
      // A shared cluster has quotas already, and a drill may create nothing outside its namespace.
      ...(params.shared
        ? []
        : [
            quota({}),
            batchPolicy,
            alias(checkerOf(params)),
            ...webhook(params, batch).slice(1),
            ...memoryPolicy(params, batch, '512Mi'),
          ]),
    );
    if (readsConfigMap) useConfigMap(manifests, app);
    const { metadata } = manifests.get('Service');
    if (app.repository) metadata.annotations = { ...metadata.annotations, [contact]: `#${app.team}-on-call` };
  }

  const setData = (configMap: string, data: object) => (manifests: Manifests) =>
    void Object.assign(manifests.get('ConfigMap', configMap).data ?? {}, data);
  const commits = params.draw.shuffle<InnocentCommit>('commits', [
    { subject: 'Show prices in euros', revert: setData(`${name}-settings`, { currency: 'USD' }) },
    {
      subject: 'Say on the Service whom to contact',
      revert: (manifests) => void delete manifests.get('Service').metadata.annotations?.[contact],
    },
    {
      subject: 'Take away permissions that the app does not use',
      revert(manifests) {
        const [rule] = manifests.get('Role', 'read-settings').rules as { verbs: string[] }[];
        rule?.verbs.push('list', 'watch');
      },
    },
    ...(readsConfigMap ? [{ subject: 'Log less', revert: setData(configNameOf(app), { LOG_LEVEL: 'debug' }) }] : []),
  ]);
  const later = params.draw.number('later commits', 2, 1, 3);
  return {
    prepareManifests,
    commitsBefore: [...commits.slice(later), ...addedReplica(app)],
    commitsAfter: commits.slice(0, later),
  };
}

function addedReplica(app: App): InnocentCommit[] {
  const specIn = (manifests: Manifests) => (manifests.get(app.target.kind) as Controller).spec;
  const { replicas = 1 } = specIn(healthyManifests(app));
  const revert = (manifests: Manifests) => void Object.assign(specIn(manifests), { replicas: replicas - 1 });
  return replicas > 1 ? [{ subject: `Run ${replicas} replicas`, revert }] : [];
}
