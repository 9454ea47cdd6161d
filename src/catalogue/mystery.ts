import { shop } from '../../scenarios/_apps/shop.ts';
import { reshape } from '../../scenarios/_apps/variants.ts';
import { dnsName, steady } from '../../verifiers/index.ts';
import type { App, FaultMaker, Scenario, ScenarioParams } from '../api/index.ts';
import { drawFrom } from '../api/index.ts';
import * as faults from './faults.ts';

/** A part of the app that a fault rewrites or reasons about. Two faults that share one could cancel each other. */
type Part = 'admission' | 'variables' | 'restarts' | 'probe' | 'selector' | 'target port' | 'listener';

/** The faults that fit the shop, in the order in which one hides the next: from "is there a pod?" to "is the call right?". */
export const pool: [FaultMaker, ...Part[]][] = [
  [faults.mutatingPolicy, 'admission'],
  [faults.deadWebhook, 'admission'],
  [faults.quotaInitContainer, 'admission'],
  [faults.serviceLinkCollision, 'variables'],
  [faults.finishedContainer, 'restarts'],
  [faults.crashingBackend, 'restarts'],
  [faults.wrongReadinessProbe, 'probe'],
  [faults.labelTypo, 'selector'],
  [faults.missingNamedPort, 'target port'],
  [faults.hiddenPort, 'target port', 'probe', 'listener'],
  [faults.loopbackBind, 'target port', 'probe', 'listener'],
  [faults.ipv6OnlyBind, 'probe', 'listener'],
  [faults.droppedPackets, 'listener'],
  // Its job's pod is an endpoint, which would hide every fault that shows by leaving none.
  [faults.selectorTooWide, 'selector', 'target port', 'admission', 'variables', 'restarts', 'probe'],
  [faults.rbacWrongNamespace],
  [faults.brokenClusterDns],
  [faults.srvAsPort],
  [faults.secretNewline],
];

export const usualFaults = 2;

const beyondANamespace = [faults.mutatingPolicy, faults.deadWebhook, faults.droppedPackets, faults.brokenClusterDns];

function drawFaults(count: number, seed: number, shared: boolean, redraws = 0): FaultMaker[] {
  const drawn: typeof pool = [];
  for (const candidate of drawFrom(seed).shuffle(`mystery${'+'.repeat(redraws)}`, pool)) {
    const [fault, ...parts] = candidate;
    if (shared && beyondANamespace.includes(fault)) continue;
    const clashes = drawn.some((other) => parts.some((part) => other.includes(part)));
    if (!clashes && drawn.length < count) drawn.push(candidate);
  }
  // A fault that clashes with most others can leave too few to draw from.
  if (drawn.length < count && redraws < 20) return drawFaults(count, seed, shared, redraws + 1);
  return pool.filter((entry) => drawn.includes(entry)).map(([fault]) => fault);
}

/** Every check that a fault would bring is always there, so that the list of checks gives nothing away. */
function mysteryShop(params: ScenarioParams): App {
  const app = shop(params);
  const { name } = app.target;
  const checked = { ...app, checks: [...app.checks, dnsName(name), steady({ service: name, app: name }, 7)] };
  // A rolling update would keep pods of an earlier layer around for as long as a later one holds the new pods back.
  return reshape(
    checked,
    (manifests) => void Object.assign(manifests.get('Deployment').spec, { strategy: { type: 'Recreate' } }),
  );
}

/** `count` compatible faults on one app. The same count and seed give the same drill. */
export function mystery(count: number, seed: number, shared = false): Scenario {
  return {
    id: 'mystery',
    title: 'Mystery outage',
    level: 'advanced',
    minutes: 15 * count,
    topics: ['on-call'],
    namespace: 'shop',
    story: () =>
      'PAGE: The storefront is failing, and that is all anyone knows. The trouble may be in the app, in the cluster or on the node, and mending one thing may only show you the next.',
    app: mysteryShop,
    faults: drawFaults(count, seed, shared),
  };
}
