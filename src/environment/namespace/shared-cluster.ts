import { randomBytes } from 'node:crypto';
import { type PublicRole, sourceOf } from '../../cluster/images/public.ts';
import { minorOf } from '../../cluster/versions.ts';
import { type Api, connect } from '../../kube/api.ts';
import { kubeOver } from '../../kube/client.ts';
import { type Kube, tolerate } from '../../kube/objects.ts';
import { missingRights } from '../../kube/rights.ts';
import { type KubeconfigChoice, type UserAccess, userAccess } from '../../kube/user-access.ts';
import { Problem, UsageProblem } from '../../util/problem.ts';
import type { SharedCluster } from './record.ts';

/** A client for a shared cluster, with the user's own credentials. */
export interface AdminClient {
  access: UserAccess;
  api: Api;
  kube: Kube;
}

function adminClientAt(where: KubeconfigChoice): AdminClient {
  const access = userAccess(where);
  const api = connect(access);
  return { access, api, kube: kubeOver(api) };
}

export function adminClientOf({ kubeconfig, context, server }: SharedCluster): AdminClient {
  const admin = adminClientAt({ kubeconfig, context });
  if (admin.access.server === server) return admin;
  throw new UsageProblem(
    `Context ${context} now points to ${admin.access.server}, and the drill is on ${server}.`,
    'Point it at that cluster again.',
  );
}

const rights = [
  { verb: 'create', resource: 'namespaces' },
  { verb: 'delete', resource: 'namespaces' },
  { verb: 'create', resource: 'resourcequotas' },
  { verb: 'create', resource: 'rolebindings.rbac.authorization.k8s.io' },
  { verb: 'create', resource: 'networkpolicies.networking.k8s.io' },
  { verb: 'create', resource: 'pods/proxy' },
];

/** Checks that the user may host drills there, and chooses the images. It creates nothing. */
export async function inspectSharedCluster(
  where: KubeconfigChoice & { probeImage?: string },
  earlier?: SharedCluster,
): Promise<SharedCluster> {
  const { access, api, kube } = adminClientAt(where);
  const missing = await missingRights(api, rights);
  if (missing.length > 0)
    throw new Problem(
      `On ${access.context} you may not ${missing.map(({ verb, resource }) => `${verb} ${resource}`).join(', ')}, and a drill needs a namespace of its own.`,
      'Use a context with admin rights, or leave out --context to play on kind.',
    );
  const nodes = (await kube.list('Node').catch(tolerate(403))) ?? [];
  const [first = [], ...others] = nodes.map(({ status }) => (status?.images ?? []).flatMap(({ names = [] }) => names));
  const held = first.filter((name) => others.every((names) => names.includes(name)));
  // A cluster that faultdrill created already has its images, and may not be able to pull others.
  const image = (role: PublicRole, own: string = role) =>
    sourceOf(
      role,
      held.find((name) => name.startsWith(`localhost/${own}:`)),
    );
  const { kubeconfig, context, server } = access;
  return {
    kubeconfig,
    context,
    server,
    kubernetes: minorOf((await api<{ gitVersion: string }>('/version')).gitVersion),
    owner: earlier?.server === server ? earlier.owner : randomBytes(3).toString('hex'),
    images: {
      app: where.probeImage ?? image('app'),
      toolbox: image('toolbox'),
      ingress: image('ingress'),
      terminal: image('pod_terminal', 'terminal'),
    },
  };
}
