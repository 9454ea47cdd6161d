// The probe is inside the cluster, so its requests to the NodePort do not come in through the node's interface.

import type { DrillContext } from '../../../src/api/app.ts';
import { factsOf } from '../../../src/cluster/baseline/baseline.ts';
import { differences } from '../../../src/cluster/baseline/node.ts';
import { send } from '../../../src/traffic/send.ts';
import { scaled } from '../../../src/util/deadline.ts';
import { toNodePort } from '../../node-port.ts';
import type { OwnCluster } from '../desired.ts';
import type { Objection } from '../difference.ts';
import { currentFacts, objectToNode } from './nodes.ts';

/** If the node's network was changed, a request from this machine must get an answer wherever the probe's does. */
export async function lostWayIn(context: DrillContext, { baseline, hostPort }: OwnCluster): Promise<Objection[]> {
  const changed = differences(factsOf(baseline()), await currentFacts(context));
  if (!changed.some((fact) => /^(sysctl|network) /.test(fact))) return [];
  const [inside] = await context.send([await toNodePort(context)]);
  const outside = {
    protocol: 'http',
    host: '127.0.0.1',
    port: hostPort,
    headersOnly: true,
    timeoutMs: scaled(3000),
  } as const;
  return inside?.status === undefined || (await send(outside)).outcome === 'answered'
    ? []
    : [
        objectToNode(
          ['network'],
          `The app answers inside the cluster, but not at localhost:${hostPort}. The node's network has been changed.`,
        ),
      ];
}
