import { fail, pass, type Verifier } from '../src/api/app.ts';
import { type Api, UnreachableProblem } from '../src/kube/api.ts';

export const apiServerCheck = 'api-server';

/** A drill gets this check if one of its faults stops the API server. */
export function apiServer(api: Api): Verifier {
  return {
    id: apiServerCheck,
    title: 'kubectl can reach the cluster',
    kind: 'traffic',
    observe: () =>
      api('/readyz', { seconds: 3 }).then(
        () => pass('The cluster answers, and is ready.'),
        (error) =>
          fail(
            error instanceof UnreachableProblem
              ? 'The cluster does not answer.'
              : 'The cluster answers, but is not ready.',
          ),
      ),
  };
}
