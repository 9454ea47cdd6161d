import { randomBytes } from 'node:crypto';
import { sourceOf } from '../cluster/images/public.ts';
import { type Api, connect } from '../kube/api.ts';
import { kubeOver } from '../kube/client.ts';
import { ApiError, type Kube } from '../kube/objects.ts';
import { type KubeconfigChoice, type UserAccess, userAccess } from '../kube/user-access.ts';
import { exit, Problem } from '../util/problem.ts';

/** A connection to one of the user's own clusters. It lasts for one command. */
export interface ClusterConnection {
  access: UserAccess;
  api: Api;
  kube: Kube;
  /** The image for the agent. Any image with Node works. */
  image: string;
  /** The label value on every object that the command creates. */
  runId: string;
}

export function connectToCluster(options: KubeconfigChoice & { probeImage?: string }): ClusterConnection {
  const access = userAccess(options);
  const api = connect(access);
  return {
    access,
    api,
    kube: kubeOver(api),
    image: options.probeImage ?? sourceOf('app'),
    runId: randomBytes(4).toString('hex'),
  };
}

/** For `.catch`. Turns an API error into a Problem that tells the user what to do. */
export function explainApiError(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const next = {
    401: 'Log in to the cluster again.',
    403: 'Ask for that permission. docs/staging.md lists the permissions that each command needs.',
  }[error.code];
  throw new Problem(
    `The API server rejected the request: ${error.message}`,
    next ?? 'Fix that problem, and run the command again.',
    error.code === 404 ? exit.usage : exit.environment,
    error,
  );
}
