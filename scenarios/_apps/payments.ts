import {
  type App,
  callers,
  clusterIp,
  endpointSlice,
  ingress,
  readManifests,
  type ScenarioParams,
  stillWorks,
} from 'faultdrill';
import { caller, ingressController, service } from './parts.ts';

const callerNames = ['checkout', 'invoices', 'refunds', 'subscriptions', 'wallet'];

/**
 * A `payments` Deployment with three replicas, deployed from a git repository and reached through an Ingress at `/pay`.
 * Five other teams call its Service. A sixth calls `payments-internal`, a second Service for the same pods. The
 * security team has a NetworkPolicy for those pods. The target is the `payments` Deployment.
 */
export function payments(params: ScenarioParams): App {
  const [name, team] = ['payments', 'payments'];
  const port = params.draw.number('port', 9090, 9001, 9099);
  const route = { service: name, port: 80, app: name };
  return {
    team,
    repository: true,
    target: { name, kind: 'Deployment', port, servicePort: 80 },
    goal: `\`curl -i ${params.url}/pay\` returns 200, and all five callers recover.`,
    manifests: [
      ...service(params, { name, team, replicas: 3, port, servicePort: 80 }),
      ...readManifests(new URL('payments.yaml', import.meta.url), { port }),
      ...ingressController(params, { name, team, path: '/pay', servicePort: 80 }),
      ...callerNames.flatMap((other) => caller(params, { name: other, team: other, host: name, port: 80 })),
      ...caller(params, { name: 'reconciliation', team: 'finance', host: 'payments-internal', port: 80 }),
    ],
    checks: [
      endpointSlice(route),
      clusterIp(route),
      ingress({ app: name, path: '/pay' }),
      callers(callerNames, name),
      stillWorks('internal', 'payments-internal still answers', clusterIp({ ...route, service: 'payments-internal' })),
    ],
  };
}
