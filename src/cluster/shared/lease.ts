import { randomBytes } from 'node:crypto';
import type { Kube } from '../../kit/objects.ts';
import { exit, Problem } from '../../kit/problem.ts';
import { minorOf } from '../../kit/versions.ts';
import { type Api, connect, tolerate } from '../../kube/api.ts';
import { kubeOver } from '../../kube/client.ts';
import { type UserAccess, userAccess, type Whereabouts } from '../../kube/user-access.ts';
import { type PublicRole, sourceOf } from '../public-images.ts';
import type { Lease } from './record.ts';

/** A cluster of the user's, reached under the user's own identity. */
export interface Landlord {
  access: UserAccess;
  api: Api;
  kube: Kube;
}

function landlordAt(where: Whereabouts): Landlord {
  const access = userAccess(where);
  const api = connect(access);
  return { access, api, kube: kubeOver(api) };
}

export function landlordOf({ kubeconfig, context, server }: Lease): Landlord {
  const landlord = landlordAt({ kubeconfig, context });
  if (landlord.access.server === server) return landlord;
  throw new Problem(
    `Context ${context} now leads to ${landlord.access.server}, and the drill is on ${server}.`,
    'Point it at that cluster again.',
    exit.usage,
  );
}

const rights = [
  { verb: 'create', resource: 'namespaces' },
  { verb: 'delete', resource: 'namespaces' },
  { verb: 'create', resource: 'resourcequotas' },
  { verb: 'create', resource: 'rolebindings', group: 'rbac.authorization.k8s.io' },
  { verb: 'create', resource: 'pods', subresource: 'proxy' },
];

/** Checks that the user may host drills there, and chooses the images. It makes nothing. */
export async function drawUpLease(where: Whereabouts & { probeImage?: string }, earlier?: Lease): Promise<Lease> {
  const { access, api, kube } = landlordAt(where);
  for (const resourceAttributes of rights) {
    const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', metadata: { name: '' } };
    if ((await kube.create({ ...review, spec: { resourceAttributes }, status: { allowed: false } })).status.allowed)
      continue;
    throw new Problem(
      `On ${access.context} you may not ${resourceAttributes.verb} ${resourceAttributes.resource}, and a drill needs a namespace of its own.`,
      'Use a context with admin rights, or leave out --context to play on kind.',
    );
  }
  const nodes = (await kube.list('Node').catch(tolerate(403))) ?? [];
  const held = nodes.length === 1 ? (nodes[0]?.status?.images ?? []).flatMap(({ names = [] }) => names) : [];
  // A cluster that faultdrill made holds its images already, and may have no way to pull others.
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
