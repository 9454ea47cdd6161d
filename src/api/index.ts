// The authoring API. Built-in scenarios get this file when they import "faultdrill". Users get src/index.ts, which adds
// the built-in apps and faults. After a change here, run `npm run api`.
export { callers } from '../../verifiers/callers.ts';
export { clusterIp } from '../../verifiers/cluster-ip.ts';
export { guard, stillWorks } from '../../verifiers/combinators.ts';
export { visitCounter } from '../../verifiers/counter.ts';
export { type Denied, stillDenied } from '../../verifiers/denied.ts';
export { dnsName } from '../../verifiers/dns.ts';
export { endpointSlice } from '../../verifiers/endpoint-slice.ts';
export { imagePulls } from '../../verifiers/image-pulls.ts';
export { ingress } from '../../verifiers/ingress.ts';
export { nodePort, toNodePort } from '../../verifiers/node-port.ts';
export { drains } from '../../verifiers/over-time/drain.ts';
export { keepsData, type Write } from '../../verifiers/over-time/durable.ts';
export { type RolloutOptions, rollsOut } from '../../verifiers/over-time/rollout.ts';
export type { Traffic } from '../../verifiers/over-time/traffic.ts';
export { type Database, rowReadsBack, toDatabase } from '../../verifiers/postgres.ts';
export { readBack } from '../../verifiers/read-back.ts';
export { keyReadsBack } from '../../verifiers/redis.ts';
export type { Route } from '../../verifiers/route.ts';
export { steady } from '../../verifiers/steady.ts';
/** The usual wait strategies, for a fault's `waits`. */
export * as waits from '../../verifiers/waits.ts';
export { admissionPolicyVersion } from '../cluster/versions.ts';
export type { Api } from '../kube/api.ts';
export { type ImageReference, parseImage } from '../kube/image.ts';
export { isKind, workloadKinds } from '../kube/kinds.ts';
export {
  type LabelSelector,
  matchesSelector,
  type NetworkPolicy,
  type PolicyDestination,
  type PolicyEnd,
  policiesAllow,
} from '../kube/network-policy.ts';
export {
  ApiError,
  type Condition,
  type Container,
  type ContainerStatus,
  type Controller,
  type EndpointSlice,
  type EnvVar,
  type HealthProbe,
  hasCondition,
  type Ingress,
  type IngressBackend,
  isReady,
  type Keyed,
  type Kube,
  type KubeObject,
  type Labels,
  type Metadata,
  type NodeObject,
  type ObjectOf,
  type Pod,
  type PodSpec,
  type PodTemplate,
  pluralOf,
  type Ref,
  type SecurityContext,
  type Service,
  type ServicePort,
  selects,
  type Volume,
} from '../kube/objects.ts';
export { amountOf } from '../kube/quantity.ts';
export { type ConfigReference, isUnmet, referencesOf } from '../kube/references.ts';
export { needsRoomToRoll, unfinished } from '../kube/rollout.ts';
export type { Expected, FailureCode } from '../traffic/expected.ts';
export { outcomeOf, type ProtocolName, type Reply, type Request, succeeded } from '../traffic/request.ts';
export { type Obstacle, type PollOptions, poll, waitFor } from '../util/poll.ts';
export { quote } from '../util/quote.ts';
export { counted } from '../util/text.ts';
export type { CallReport } from '../workload/call-report.ts';
export { withProgram } from '../workload/mount.ts';
export type { EnvVars, Role } from '../workload/ports.ts';
/** How to run faultdrill's own small program, which is in `images.app`, and how to talk to it. */
export * as sampleProgram from '../workload/sample-program.ts';
export type { App, Check, DrillContext, Packaging, Sender, Target, Verifier } from './app.ts';
export { type Commands, commandsFor, labelSelector, lines, onNamedNode, onNode } from './commands.ts';
export type { Domains } from './domains.ts';
export type { Fault, FaultMaker, Fix, Hint, Lesson, Pending, Protection, Shortcut, Wait } from './fault.ts';
export { type Hop, hops } from './hops.ts';
export {
  dryRunPod,
  type Endpoint,
  environmentOf,
  inMain,
  liveContainer,
  liveEnvironment,
  livePods,
  liveService,
  liveServicePort,
  liveTemplate,
  liveWorkload,
  readyEndpoints,
} from './live.ts';
export { Manifests, ownedBy } from './manifests.ts';
export { nodesOf, volumesFolder } from './nodes.ts';
export { fail, type Observation, pass, type Symptom, unknown } from './observation.ts';
export { imageOf, type Need, type Program, type ScenarioParams } from './params.ts';
export { listeningPorts, resolvePort, sendsToClosedPort } from './ports.ts';
export { drawFrom, type SeededRandom } from './random.ts';
export type { Addable, Background, InnocentCommit, MysteryEntry, OwnImage, Scenario } from './scenario.ts';
export { isSubset } from './subset.ts';
export {
  FaultDoesNotFit,
  type ResolvedTarget,
  requires,
  resolveTarget,
  templateOf,
  type WorkloadRef,
} from './target.ts';
export { levels } from './tracks.ts';
export { readManifests, toYaml, type Values } from './yaml.ts';
