// Variants of the shop, and helpers to build them.
import {
  type App,
  clusterIp,
  dnsName,
  endpointSlice,
  ingress,
  type KubeObject,
  Manifests,
  readBack,
  type ScenarioParams,
  sampleProgram,
  templateOf,
} from 'faultdrill';
import { useLoopbackProbe } from '../_shared/workloads.ts';
import { ingressController, service } from './parts.ts';
import { shop } from './shop.ts';

/** Returns a copy of an app with edited manifests. Each given check is added, or replaces one with the same id. */
export function editApp(app: App, edit: (manifests: Manifests) => void, ...checks: App['checks']): App {
  const manifests = new Manifests(app.manifests, app.target);
  edit(manifests);
  const others = app.checks.filter(({ id }) => !checks.some((check) => check.id === id));
  return { ...app, manifests: manifests.objects, checks: [...checks, ...others] };
}

/** Returns a copy of an app without the check that has this id. */
export const withoutCheck = (app: App, id: string): App => ({
  ...app,
  checks: app.checks.filter((check) => check.id !== id),
});

/** Replaces the target's Deployment with another kind of workload. */
function runAs(app: App, kind: 'Pod' | 'ReplicationController'): App {
  const convert = (object: KubeObject): KubeObject => {
    if (object.kind !== 'Deployment' || object.metadata.name !== app.target.name) return object;
    const template = templateOf(object);
    const spec = kind === 'Pod' ? template.spec : { replicas: 1, selector: { app: app.target.name }, template };
    return { apiVersion: 'v1', kind, metadata: object.metadata, spec };
  };
  return { ...app, target: { ...app.target, kind }, manifests: app.manifests.map(convert) };
}

/** The backend is one bare Pod, deployed from a repository. */
export const barePodShop = (params: ScenarioParams): App => ({
  ...runAs(shop(params, { name: 'search' }), 'Pod'),
  repository: true,
});

/** The backend uses a line-based protocol over plain TCP or UDP, instead of HTTP. */
function lineShop(params: ScenarioParams, name: string, protocol: 'tcp' | 'udp', servicePort: number): App {
  const app = shop(params, { name, replicas: 1, servicePort });
  const { port, client } = app.target;
  const route = { service: name, app: name, protocol };
  const role = protocol === 'tcp' ? 'store' : 'collector';
  const edit = (manifests: Manifests) => {
    Object.assign(manifests.container(), {
      ...sampleProgram.run(role),
      ports: [{ name: role, containerPort: port, protocol: protocol.toUpperCase() }],
      readinessProbe: { tcpSocket: { port }, periodSeconds: 2, timeoutSeconds: 5 },
    });
    if (protocol === 'udp') useLoopbackProbe(manifests);
    Object.assign(manifests.targetServicePort(), { name: role, targetPort: port, protocol: protocol.toUpperCase() });
    manifests.setEnv({ PROTOCOL: protocol }, client);
  };
  return editApp(app, edit, endpointSlice(route), clusterIp(route), readBack(route));
}

export const sessionShop = (params: ScenarioParams): App =>
  runAs(lineShop(params, 'sessions', 'tcp', 6379), 'ReplicationController');
export const statsShop = (params: ScenarioParams): App => lineShop(params, 'stats', 'udp', 8125);

/** The backend's Service is headless, and the storefront connects to the port that the pods listen on. */
export function headlessShop(params: ScenarioParams): App {
  const app = withoutCheck(shop(params, { name: 'inventory' }), 'cluster-ip');
  const { name, port, client } = app.target;
  const edit = (manifests: Manifests) => {
    manifests.get('Service').spec.clusterIP = 'None';
    manifests.targetServicePort().port = port;
    manifests.setEnv({ PORT: String(port) }, client);
  };
  return editApp(app, edit, dnsName(name));
}

/** Neither side's port can be configured: the backend listens on 8443, and the storefront connects to 443. */
export function applianceShop(params: ScenarioParams): App {
  const app = shop(params, { name: 'ledger', replicas: 1, servicePort: 8443 });
  const { client } = app.target;
  const edit = (manifests: Manifests) => {
    const readinessProbe = {
      httpGet: { path: sampleProgram.healthPath, port: 8443 },
      periodSeconds: 1,
      timeoutSeconds: 3,
    };
    Object.assign(manifests.container(), {
      ...sampleProgram.run('appliance'),
      ports: [{ name: 'api', containerPort: 8443 }],
      readinessProbe,
    });
    Object.assign(manifests.targetServicePort(), { name: 'api', targetPort: 8443 });
    Object.assign(manifests.container(client), sampleProgram.run('consumer'));
    for (const name of [undefined, client]) manifests.setEnv({ PORT: undefined }, name);
  };
  return { ...editApp(app, edit), target: { ...app.target, port: 8443 } };
}

/** One service behind the ingress controller, with no storefront. */
export function docsSite(params: ScenarioParams): App {
  const [name, team, servicePort] = ['docs', 'docs', 80];
  const port = params.draw.number('port', 8000, 8100, 8400);
  const route = { service: name, app: name };
  return {
    team,
    target: { name, kind: 'Deployment', port, servicePort },
    goal: `\`curl -i ${params.url}/docs\` returns 200.`,
    manifests: [
      ...service(params, { name, team, replicas: 1, port, servicePort }),
      ...ingressController(params, { name, team, path: '/docs', servicePort }),
    ],
    checks: [ingress({ app: name, path: '/docs' }), { ...clusterIp(route), kind: 'healthy' }],
  };
}
