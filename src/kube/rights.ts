import type { Api } from './api.ts';
import { tolerate } from './objects.ts';

export interface Right {
  verb: string;
  /** As kubectl names it, such as "jobs.batch" or "pods/log". */
  resource: string;
  /** Undefined means every namespace. */
  namespace?: string;
}

/** Such as rightsIn('shop', { list: 'services pods' }). */
export const rightsIn = (namespace: string | undefined, resourcesByVerb: Record<string, string>): Right[] =>
  Object.entries(resourcesByVerb).flatMap(([verb, resources]) =>
    resources.split(' ').map((resource) => ({ verb, resource, namespace })),
  );

/** Those of the rights that the user lacks. If the server will not say, the requests themselves will show it. */
export async function missingRights(api: Api, rights: Right[]): Promise<Right[]> {
  const distinct = [...new Map(rights.map((right) => [JSON.stringify(right), right])).values()];
  const answers = await Promise.all(
    distinct.map(({ verb, resource: named, namespace }) => {
      const [full = '', subresource] = named.split('/');
      const [resource, ...group] = full.split('.');
      const spec = { resourceAttributes: { verb, resource, subresource, group: group.join('.'), namespace } };
      const body = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec };
      const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
      return api<{ status?: { allowed?: boolean } }>(path, { method: 'POST', body }).catch(tolerate(403, 404));
    }),
  );
  return distinct.filter((_right, index) => answers[index]?.status?.allowed === false);
}
