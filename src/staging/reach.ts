import { randomBytes } from 'node:crypto';
import { sourceOf } from '../cluster/images/public.ts';
import { type Api, connect } from '../kube/api.ts';
import { kubeOver } from '../kube/client.ts';
import { ApiError, type Kube } from '../kube/objects.ts';
import { type KubeconfigChoice, type UserAccess, userAccess } from '../kube/user-access.ts';
import { exit, Problem } from '../util/problem.ts';

/** One of the user's own clusters, for the length of one command. */
export interface Staging {
  access: UserAccess;
  api: Api;
  kube: Kube;
  /** Any image with Node in it. */
  image: string;
  /** Labels all that the command makes. */
  runId: string;
}

export function reach(where: KubeconfigChoice & { probeImage?: string }): Staging {
  const access = userAccess(where);
  const api = connect(access);
  return {
    access,
    api,
    kube: kubeOver(api),
    image: where.probeImage ?? sourceOf('app'),
    runId: randomBytes(4).toString('hex'),
  };
}

/** For `.catch`: says what to do about a cluster that turns the user away. */
export function explainRefusal(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const next = {
    401: 'Log in to the cluster again.',
    403: 'Ask for that right. docs/staging.md lists the least that each command needs.',
  }[error.code];
  throw new Problem(
    `The cluster refused: ${error.message}`,
    next ?? 'Mend that, and run the command again.',
    error.code === 404 ? exit.usage : exit.environment,
    error,
  );
}
