import type { Scenario } from '../src/kit/index.ts';
import brokenClusterDns from './broken-cluster-dns.ts';
import crashingBackend from './crashing-backend.ts';
import deadWebhook from './dead-webhook.ts';
import droppedLabels from './dropped-labels.ts';
import droppedPackets from './dropped-packets.ts';
import finishedContainer from './finished-container.ts';
import headlessPort from './headless-port.ts';
import hiddenPort from './hidden-port.ts';
import hostpathUid from './hostpath-uid.ts';
import ingressBackendPort from './ingress-backend-port.ts';
import ipv6OnlyBind from './ipv6-only-bind.ts';
import labelTypo from './label-typo.ts';
import loopbackBind from './loopback-bind.ts';
import missingNamedPort from './missing-named-port.ts';
import missingScheduler from './missing-scheduler.ts';
import mutatingPolicy from './mutating-policy.ts';
import operatorOwnedService from './operator-owned-service.ts';
import quotaInitContainer from './quota-init-container.ts';
import rbacWrongNamespace from './rbac-wrong-namespace.ts';
import secretNewline from './secret-newline.ts';
import selectorMismatch from './selector-mismatch.ts';
import selectorTooWide from './selector-too-wide.ts';
import serviceLinkCollision from './service-link-collision.ts';
import srvAsPort from './srv-as-port.ts';
import staleSubpath from './stale-subpath.ts';
import staleTargetPort from './stale-target-port.ts';
import stoppedKubelet from './stopped-kubelet.ts';
import threeLayers from './three-layers.ts';
import udpAsTcp from './udp-as-tcp.ts';
import wrongReadinessProbe from './wrong-readiness-probe.ts';

export const scenarios: Scenario[] = [
  staleTargetPort,
  labelTypo,
  mutatingPolicy,
  hiddenPort,
  hostpathUid,
  ipv6OnlyBind,
  threeLayers,
  droppedLabels,
  selectorMismatch,
  crashingBackend,
  wrongReadinessProbe,
  missingNamedPort,
  finishedContainer,
  srvAsPort,
  operatorOwnedService,
  loopbackBind,
  udpAsTcp,
  selectorTooWide,
  ingressBackendPort,
  headlessPort,
  serviceLinkCollision,
  secretNewline,
  staleSubpath,
  quotaInitContainer,
  rbacWrongNamespace,
  deadWebhook,
  droppedPackets,
  brokenClusterDns,
  stoppedKubelet,
  missingScheduler,
];
