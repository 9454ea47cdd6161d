// A registry inside the cluster, from which the nodes really pull the API's image.

import { readFileSync } from 'node:fs';
import {
  type App,
  type DrillContext,
  imageOf,
  imagePulls,
  isReady,
  type Labels,
  lines,
  liveContainer,
  livePods,
  type Manifests,
  type Pending,
  type Pod,
  quote,
  readManifests,
  type ScenarioParams,
  waitFor,
} from 'faultdrill';
import { editApp } from '../variants.ts';
import { createFolder, folderOf } from './volumes.ts';

const registryPort = 30500;

/** containerd uses plain HTTP for localhost, so no node needs a setting or a certificate. */
export const registryHost = `localhost:${registryPort}`;
export const apiRepository = `${registryHost}/bookshop/api`;

export const registryLogin = { username: 'bookshop', password: 'blue-heron-2209' };
/** The same login, as `htpasswd -B` writes it. */
const htpasswd = 'bookshop:$2b$04$VAI3epc9FgbX3c20x9GLouQBqzzrt5mjqJYFezoI5iVNCO8l313H6';

/** The last three releases of the API, oldest first. */
export function releasesOf({ draw }: ScenarioParams): [string, string, string] {
  const [major, minor] = [draw.number('major', 1, 1, 4), draw.number('minor', 7, 2, 30)];
  return [`${major}.${minor}.0`, `${major}.${minor}.1`, `${major}.${minor + 1}.0`];
}

/** A command that asks the registry for the API's tags. */
export const listTags = `faultdrill node -- curl -s ${registryHost}/v2/bookshop/api/tags/list`;

export interface RegistryOptions {
  /** The release that the healthy app runs. */
  running: string;
  /** Set to build the newest release with a bug in the list of orders (0), or in placing one (1). */
  bug?: 0 | 1;
  /** Whether the registry asks for `registryLogin`. */
  isPrivate?: boolean;
}

/** Returns a copy of the bookshop whose API comes from the registry. */
export function withRegistry(app: App, params: ScenarioParams, { running, bug, isPrivate }: RegistryOptions): App {
  const values = { image: imageOf(params, 'registry'), nodePort: registryPort, folder: folderOf('registry') };
  const objects = readManifests(new URL('registry.yaml', import.meta.url), values);
  const { data = {} } = objects.find(({ kind }) => kind === 'ConfigMap') as { data?: Labels };
  if (isPrivate) {
    data['config.yml'] += 'auth:\n  htpasswd:\n    realm: registry\n    path: /etc/registry/htpasswd\n';
    data.htpasswd = htpasswd;
  }
  const releases = releasesOf(params).map((tag, index) => {
    const build = `${params.draw.number(tag, 4180 + index, 1000, 9999)}-${index === 2 ? (bug ?? 2) : 2}`;
    return `${tag} ${JSON.stringify([`RELEASE=${tag}`, `BUILD_ID=${build}`])}`;
  });
  const edit = (manifests: Manifests) => {
    manifests.add(...objects);
    manifests.container('api').image = `${apiRepository}:${running}`;
  };
  return {
    ...editApp(app, edit),
    async prepare(context) {
      // The images must be there before the first pod asks for one.
      await Promise.all([app.prepare?.(context), context.node(lines(createFolder('registry', 1000), forgetImages))]);
      for (const object of objects) await context.kube.apply(object);
      await push(context, releases);
    },
    checks: [...app.checks, imagePulls('api')],
  };
}

/** A node keeps its images between drills, and one that a player has tagged would hide the next outage. */
const forgetImages = `ctr --namespace k8s.io images list --quiet | grep '^${registryHost}/' | xargs -r ctr --namespace k8s.io images remove`;

async function push(context: DrillContext, releases: string[]): Promise<void> {
  const curl = `curl --silent --show-error --fail --user ${registryLogin.username}:${registryLogin.password}`;
  // For a moment the NodePort may still lead to the last drill's registry, which is about to end. So this pod is used.
  let url = '';
  await waitFor('the registry', async () => {
    const pod = (await context.kube.in('registry').list('Pod')).find(isReady);
    if (!pod) return 'its pod is not ready';
    url = `http://${pod.status?.podIP}:5000/v2`;
    await context.node(`${curl} --max-time 1 ${url}/ && ${curl} --max-time 1 http://127.0.0.1:${registryPort}/v2/`);
    return undefined;
  });
  const settings = { image: imageOf(context, 'api'), url: `${url}/bookshop/api`, curl, releases: releases.join('\n') };
  const variables = Object.entries(settings).map(([name, value]) => `${name}=${quote(value)}`);
  await context.node(lines(...variables, readFileSync(new URL('push.sh', import.meta.url), 'utf8')));
}

/** The kubelet waits longer and longer between pulls, so a correct fix can look wrong for minutes. */
export async function pullBackOff(context: DrillContext): Promise<Pending | undefined> {
  const [pods, container] = await Promise.all([livePods(context, 'api'), liveContainer(context, 'api')]);
  const isWaiting = ({ spec, status }: Pod) =>
    spec.containers[0]?.image === container?.image &&
    status?.containerStatuses?.[0]?.state?.waiting?.reason === 'ImagePullBackOff';
  const nudge = `${context.kubectl} rollout restart deployment/api`;
  return pods.some(isWaiting) ? { what: 'the kubelet has not tried the pull again yet', nudge } : undefined;
}
