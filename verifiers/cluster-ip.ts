import type { DrillContext, Verifier } from '../src/api/app.ts';
import type { Endpoint } from '../src/api/live.ts';
import { fail, type Observation, pass } from '../src/api/observation.ts';
import type { Reply } from '../src/traffic/request.ts';
import { counted } from '../src/util/text.ts';
import { answeredWithoutEndpoints, judgeReplies, theService, times } from './replies.ts';
import { findRoute, type Route } from './route.ts';

const batch = 12;

/** Every new connection through the ClusterIP gets the real app's answer, and every ready endpoint answers. Its id is `cluster-ip`. */
export function clusterIp(route: Route): Verifier {
  return {
    id: 'cluster-ip',
    title: `${route.service} answers through its ClusterIP`,
    kind: 'traffic',
    subject: theService(route.service),
    observe: (context) => throughService(context, route),
  };
}

async function throughService(context: DrillContext, route: Route): Promise<Observation> {
  const found = await findRoute(context, route);
  if ('status' in found) return found;
  const { service, endpoints, to } = found;
  const { clusterIP, sessionAffinity } = service.spec;
  if (!clusterIP || clusterIP === 'None') return fail(`Service ${route.service} has no ClusterIP.`, 'not found');

  // Session affinity sends the probe to one endpoint, and only the sample program says which pod answered.
  const canHearAll = route.app !== undefined && sessionAffinity !== 'ClientIP';
  // With this many requests, the chance of missing a working endpoint is below one in a billion.
  const bound = canHearAll ? 25 * endpoints.length : 0;
  const replies: Reply[] = [];
  const unheard = () => endpoints.filter((endpoint) => !replies.some((reply) => isFrom(reply, endpoint)));
  do {
    replies.push(...(await context.send(times(batch, to(clusterIP, found.port)))));
    const failure = judgeReplies(replies, route);
    if (failure) return failure;
  } while (unheard().length > 0 && replies.length < bound);

  if (endpoints.length === 0) return answeredWithoutEndpoints;
  if (canHearAll && unheard().length > 0) {
    return fail(
      `${counted(unheard().length, 'ready endpoint')} never answered in ${replies.length} requests.`,
      'silent endpoint',
    );
  }
  // A request to a pod's own address can fail this check, but cannot make it pass.
  const direct = await context.send(unheard().map(({ address, port = found.port }) => to(address, port)));
  const hidden = judgeReplies(direct, route, 'other endpoints');
  return hidden ?? pass(`${replies.length} requests answered; ${counted(endpoints.length, 'endpoint')} heard from.`);
}

/** A pod on the host's network signs with the node's name, so its address identifies it. */
function isFrom({ by }: Reply, { pod, address }: Endpoint): boolean {
  return by !== undefined && (by.pod === pod || by.address === address);
}
