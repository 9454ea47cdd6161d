import brokenClusterDns from '../../scenarios/broken-cluster-dns/scenario.ts';
import crashingBackend from '../../scenarios/crashing-backend/scenario.ts';
import deadWebhook from '../../scenarios/dead-webhook/scenario.ts';
import droppedLabels from '../../scenarios/dropped-labels/scenario.ts';
import droppedPackets from '../../scenarios/dropped-packets/scenario.ts';
import finishedContainer from '../../scenarios/finished-container/scenario.ts';
import headlessPort from '../../scenarios/headless-port/scenario.ts';
import hiddenPort from '../../scenarios/hidden-port/scenario.ts';
import hostpathUid from '../../scenarios/hostpath-uid/scenario.ts';
import ingressBackendPort from '../../scenarios/ingress-backend-port/scenario.ts';
import ipv6OnlyBind from '../../scenarios/ipv6-only-bind/scenario.ts';
import labelTypo from '../../scenarios/label-typo/scenario.ts';
import loopbackBind from '../../scenarios/loopback-bind/scenario.ts';
import missingNamedPort from '../../scenarios/missing-named-port/scenario.ts';
import missingScheduler from '../../scenarios/missing-scheduler/scenario.ts';
import mutatingPolicy from '../../scenarios/mutating-policy/scenario.ts';
import operatorOwnedService from '../../scenarios/operator-owned-service/scenario.ts';
import quotaInitContainer from '../../scenarios/quota-init-container/scenario.ts';
import rbacWrongNamespace from '../../scenarios/rbac-wrong-namespace/scenario.ts';
import secretNewline from '../../scenarios/secret-newline/scenario.ts';
import selectorMismatch from '../../scenarios/selector-mismatch/scenario.ts';
import selectorTooWide from '../../scenarios/selector-too-wide/scenario.ts';
import serviceLinkCollision from '../../scenarios/service-link-collision/scenario.ts';
import srvAsPort from '../../scenarios/srv-as-port/scenario.ts';
import staleSubpath from '../../scenarios/stale-subpath/scenario.ts';
import staleTargetPort from '../../scenarios/stale-target-port/scenario.ts';
import stoppedKubelet from '../../scenarios/stopped-kubelet/scenario.ts';
import threeLayers from '../../scenarios/three-layers/scenario.ts';
import udpAsTcp from '../../scenarios/udp-as-tcp/scenario.ts';
import wrongReadinessProbe from '../../scenarios/wrong-readiness-probe/scenario.ts';
import type { Scenario } from '../api/index.ts';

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
