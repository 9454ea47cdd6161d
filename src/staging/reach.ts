import { randomBytes } from 'node:crypto';
import { sourceOf } from '../cluster/public-images.ts';
import { type Kube, Refusal } from '../kit/objects.ts';
import { exit, Problem } from '../kit/problem.ts';
import { type Api, connect } from '../kube/api.ts';
import { kubeOver } from '../kube/client.ts';
import { type UserAccess, userAccess, type Whereabouts } from '../kube/user-access.ts';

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

export function reach(where: Whereabouts & { probeImage?: string }): Staging {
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
  if (!(error instanceof Refusal)) throw error;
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
