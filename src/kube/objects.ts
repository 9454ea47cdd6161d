// Kubernetes objects as the API server sends them. The types come from the client library, but its classes are never
// used, because they drop the fields that they do not know.
// This path holds only the models. The package's main types would require type packages that users do not have.
import type * as V1 from '@kubernetes/client-node/dist/gen/models/all.js';

/** A model as JSON. Dates are text, and a field that the library spells `_default` or `_from` has its real name. */
type Json<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Json<Item>[]
    : T extends object
      ? { [Key in keyof T as Key extends `_${infer Name}` ? Name : Key]: Json<T[Key]> }
      : T;

/** A model whose fields are optional, with `Known` in place of the fields that we can be more exact about. */
type Model<T, Known = unknown> = Partial<Omit<Json<T>, keyof Known>> & Known;
type Named = { name: string };

export type Labels = Record<string, string>;
export type Condition = Model<V1.V1Condition, { type: string; status: string }>;
export type HealthProbe = Model<V1.V1Probe, { exec?: { command: string[] } }>;
export type SecurityContext = Model<V1.V1SecurityContext & V1.V1PodSecurityContext>;
export type ServicePort = Json<V1.V1ServicePort>;

export type Metadata = Model<
  V1.V1ObjectMeta,
  Named & { ownerReferences?: Model<V1.V1OwnerReference, Named & { kind: string; uid: string }>[] }
>;

/** Any Kubernetes object. */
export interface KubeObject {
  /** The group and version, such as `apps/v1`. */
  apiVersion: string;
  /** The kind, without its group. */
  kind: string;
  /** The name, labels and so on. */
  metadata: Metadata;
  [field: string]: unknown;
}

type KeyRef = Model<V1.V1SecretKeySelector, Named & { key: string }>;
export type EnvVar = Model<
  V1.V1EnvVar,
  Named & { valueFrom?: Model<V1.V1EnvVarSource, { secretKeyRef?: KeyRef; configMapKeyRef?: KeyRef }> }
>;

type EnvSource = Model<V1.V1SecretEnvSource, Named>;
export type Container = Model<
  V1.V1Container,
  Named & {
    image: string;
    env?: EnvVar[];
    envFrom?: { prefix?: string; configMapRef?: EnvSource; secretRef?: EnvSource }[];
    securityContext?: SecurityContext;
  } & { [Probe in `${'readiness' | 'liveness' | 'startup'}Probe`]?: HealthProbe }
>;

export type Volume = Model<
  V1.V1Volume,
  Named & {
    configMap?: Model<V1.V1ConfigMapVolumeSource, Named>;
    secret?: Model<V1.V1SecretVolumeSource, { secretName: string }>;
    emptyDir?: object;
  }
>;

export type PodSpec = Model<
  V1.V1PodSpec,
  {
    containers: Container[];
    initContainers?: Container[];
    volumes?: Volume[];
    securityContext?: SecurityContext;
    hostAliases?: object[];
  }
>;

export type PodTemplate = { metadata?: Partial<Metadata>; spec: PodSpec };

type Terminated = Model<V1.V1ContainerStateTerminated, { startedAt: string; finishedAt: string }>;
export type ContainerStatus = Model<
  V1.V1ContainerStatus,
  Named & {
    ready: boolean;
    restartCount: number;
    state?: Model<V1.V1ContainerState, { running?: { startedAt: string } }>;
    lastState?: { terminated?: Terminated };
  }
>;

type Conditions = { conditions?: Condition[] };

export interface Pod extends KubeObject {
  spec: PodSpec;
  status?: Model<
    V1.V1PodStatus,
    Conditions & { [List in `${'c' | 'initC' | 'ephemeralC'}ontainerStatuses`]?: ContainerStatus[] }
  >;
}

/** A Deployment, ReplicaSet, StatefulSet, DaemonSet or ReplicationController. */
export interface Controller extends KubeObject {
  /** Only a ReplicationController's selector is a plain set of labels. */
  spec: Model<
    V1.V1DeploymentSpec & V1.V1StatefulSetSpec,
    { template: PodTemplate; selector?: Json<V1.V1LabelSelector> | Labels }
  >;
  /** The fields of all these kinds. Each kind sets its own. */
  status?: Model<V1.V1DeploymentStatus & V1.V1StatefulSetStatus & V1.V1DaemonSetStatus, Conditions>;
}

export interface Service extends KubeObject {
  spec: Json<V1.V1ServiceSpec>;
}

type ObjectReference = Model<V1.V1ObjectReference, Named & { kind: string }>;

/** The API server sends null for an empty list here. */
export interface EndpointSlice extends KubeObject {
  addressType: string;
  ports?: Json<V1.DiscoveryV1EndpointPort>[] | null;
  endpoints?: Model<V1.V1Endpoint, { addresses: string[]; targetRef?: ObjectReference }>[] | null;
}

export type IngressBackend = Model<V1.V1IngressBackend, { service?: Named & { port: Json<V1.V1ServiceBackendPort> } }>;
type IngressRule = { host?: string; http?: { paths: Model<V1.V1HTTPIngressPath, { backend: IngressBackend }>[] } };

export interface Ingress extends KubeObject {
  spec: Model<V1.V1IngressSpec, { defaultBackend?: IngressBackend; rules?: IngressRule[] }>;
  status?: Json<V1.V1IngressStatus>;
}

/** A ConfigMap or a Secret. */
export interface Keyed extends KubeObject {
  /** A Secret's values are in base64. */
  data?: Labels;
}

export interface NodeObject extends KubeObject {
  spec?: Model<V1.V1NodeSpec, { taints?: object[] }>;
  status?: Model<V1.V1NodeStatus, Conditions>;
}

interface Shapes {
  Pod: Pod;
  Service: Service;
  EndpointSlice: EndpointSlice;
  Ingress: Ingress;
  ConfigMap: Keyed;
  Secret: Keyed;
  Node: NodeObject;
  Deployment: Controller;
  ReplicaSet: Controller;
  StatefulSet: Controller;
  DaemonSet: Controller;
  ReplicationController: Controller;
}

/** The type of an object of this kind. */
export type ObjectOf<Kind extends string> = Kind extends keyof Shapes ? Shapes[Kind] : KubeObject;

/** Names one object. */
export interface Ref {
  /** As `Kube` takes it. */
  kind: string;
  /** The object's name. */
  name: string;
  /** The default is the drill's namespace. */
  namespace?: string;
}

/**
 * The Kubernetes API, with a default namespace. A failure throws. A kind may name its group as kubectl does, as in
 * `Gateway.networking.istio.io`. Without a group, a built-in kind comes first.
 */
export interface Kube {
  /** Returns undefined if there is no such object. */
  get<Kind extends string>(kind: Kind, name: string): Promise<ObjectOf<Kind> | undefined>;
  /** Lists the objects that have all these labels. */
  list<Kind extends string>(kind: Kind, labels?: Labels): Promise<ObjectOf<Kind>[]>;
  /** Creates the object, and returns it as the API server stored it. */
  create<T extends KubeObject>(object: T, options?: { dryRun?: boolean }): Promise<T>;
  /** Creates the object, or replaces the one of that name. With `strict: false`, unknown fields are dropped. */
  apply(object: KubeObject, options?: { strict?: boolean }): Promise<void>;
  /** Sends a JSON merge patch or, given a list, a JSON patch. */
  patch(kind: string, name: string, patch: object): Promise<void>;
  /** Returns the object as it would be after the patch, and changes nothing. */
  dryRunPatch(kind: string, name: string, patch: object, options?: { strategic?: boolean }): Promise<KubeObject>;
  /** Deletes the object with no grace period. A missing object is not an error. */
  remove(kind: string, name: string): Promise<void>;
  /** Returns the same API with another default namespace. */
  in(namespace: string): Kube;
}

/** An answer from the API server that is not a success. */
export class ApiError extends Error {
  /** The HTTP status. */
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

/** For `.catch`: turns the given status codes into `undefined`. */
export function tolerate(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && codes.includes(error.code)) return undefined;
    throw error;
  };
}

/** Whether the condition of this type is True. */
export const hasCondition = (conditions: Condition[] | undefined, type: string): boolean =>
  conditions?.some((condition) => condition.type === type && condition.status === 'True') ?? false;

/** Whether the pod or node is Ready and is not being deleted. */
export const isReady = (object: Pod | NodeObject): boolean =>
  hasCondition(object.status?.conditions, 'Ready') && !object.metadata.deletionTimestamp;

/** Whether the pod has succeeded or failed, and so will not run again. */
export const hasEnded = ({ status }: Pod): boolean => ['Succeeded', 'Failed'].includes(status?.phase ?? '');

/** Whether a Service's selector matches these labels. An empty selector matches nothing. */
export function selects(selector: Labels | undefined, labels: Labels | undefined): boolean {
  const wanted = Object.entries(selector ?? {});
  return wanted.length > 0 && wanted.every(([key, value]) => labels?.[key] === value);
}

/** The plural of a kind, as API paths spell it. A group after the kind is ignored. */
export const pluralOf = (kind: string): string =>
  `${kind
    .replace(/\..*/, '')
    .toLowerCase()
    .replace(/s$/, 'se')
    .replace(/(?<![aeiou])y$/, 'ie')}s`;

/** The decoded values of a Secret, from a manifest or from the API server. */
export function dataOfSecret({ data = {}, stringData = {} }: KubeObject): Labels {
  const decoded = Object.entries((data ?? {}) as Labels).map(([key, value]) => [
    key,
    String(Buffer.from(value, 'base64')),
  ]);
  return { ...Object.fromEntries(decoded), ...(stringData as Labels) };
}
