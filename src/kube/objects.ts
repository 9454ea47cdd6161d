// The parts of Kubernetes objects that drills read and edit, as they travel on the wire.
// The client library's own models rename and drop fields, so they are not used for this.

export type Labels = Record<string, string>;

export interface Metadata {
  name: string;
  namespace?: string;
  labels?: Labels;
  annotations?: Labels;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  managedFields?: { manager?: string; time?: string; subresource?: string; fieldsV1?: object }[];
  ownerReferences?: { kind: string; name: string; uid: string; controller?: boolean }[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export interface EnvVar {
  name: string;
  value?: string;
  valueFrom?: {
    fieldRef?: { fieldPath: string };
    secretKeyRef?: { name: string; key: string };
    configMapKeyRef?: { name: string; key: string };
  };
}

export interface HealthProbe {
  httpGet?: { path?: string; port: number | string };
  tcpSocket?: { port: number | string };
  exec?: { command: string[] };
  periodSeconds?: number;
  timeoutSeconds?: number;
}

export interface SecurityContext {
  runAsUser?: number;
  runAsGroup?: number;
  runAsNonRoot?: boolean;
  fsGroup?: number;
  privileged?: boolean;
  capabilities?: { add?: string[]; drop?: string[] };
}

export interface Container {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
  env?: EnvVar[];
  envFrom?: { prefix?: string; configMapRef?: { name: string }; secretRef?: { name: string } }[];
  ports?: { name?: string; containerPort: number; protocol?: string }[];
  resources?: { requests?: Labels; limits?: Labels };
  readinessProbe?: HealthProbe;
  livenessProbe?: HealthProbe;
  startupProbe?: HealthProbe;
  volumeMounts?: { name: string; mountPath: string; subPath?: string; readOnly?: boolean }[];
  securityContext?: SecurityContext;
  restartPolicy?: string;
}

export interface Volume {
  name: string;
  configMap?: { name: string };
  secret?: { secretName: string };
  persistentVolumeClaim?: { claimName: string };
  hostPath?: { path: string };
  emptyDir?: object;
}

export interface PodSpec {
  containers: Container[];
  initContainers?: Container[];
  volumes?: Volume[];
  securityContext?: SecurityContext;
  serviceAccountName?: string;
  enableServiceLinks?: boolean;
  nodeName?: string;
  schedulerName?: string;
  hostNetwork?: boolean;
  hostAliases?: object[];
  dnsPolicy?: string;
}

export interface PodTemplate {
  metadata?: Partial<Metadata>;
  spec: PodSpec;
}

export interface ContainerStatus {
  name: string;
  ready: boolean;
  restartCount: number;
  state?: {
    waiting?: { reason?: string; message?: string };
    running?: { startedAt: string };
    terminated?: { exitCode: number };
  };
  lastState?: { terminated?: { startedAt: string; finishedAt: string; reason?: string } };
}

export interface Pod extends KubeObject {
  spec: PodSpec;
  status?: {
    phase?: string;
    podIP?: string;
    hostIP?: string;
    conditions?: Condition[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
    ephemeralContainerStatuses?: ContainerStatus[];
  };
}

/** A Deployment, ReplicaSet, StatefulSet, DaemonSet or ReplicationController. */
export interface Controller extends KubeObject {
  spec: { replicas?: number; paused?: boolean; template: PodTemplate };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    readyReplicas?: number;
    conditions?: Condition[];
  };
}

export interface ServicePort {
  name?: string;
  port: number;
  targetPort?: number | string;
  nodePort?: number;
  protocol?: string;
  appProtocol?: string;
}

export interface Service extends KubeObject {
  spec: {
    type?: string;
    clusterIP?: string;
    externalName?: string;
    ipFamilies?: string[];
    selector?: Labels;
    ports?: ServicePort[];
    sessionAffinity?: string;
    publishNotReadyAddresses?: boolean;
  };
}

export interface EndpointSlice extends KubeObject {
  addressType: string;
  ports?: { name?: string; port?: number; protocol?: string }[] | null;
  endpoints?:
    | { addresses: string[]; conditions?: { ready?: boolean }; targetRef?: { kind: string; name: string } }[]
    | null;
}

export interface IngressBackend {
  service?: { name: string; port: { number?: number; name?: string } };
}

export interface Ingress extends KubeObject {
  status?: { loadBalancer?: { ingress?: { ip?: string; hostname?: string }[] } };
  spec: {
    defaultBackend?: IngressBackend;
    rules?: { host?: string; http?: { paths: { path?: string; backend: IngressBackend }[] } }[];
  };
}

/** A ConfigMap or a Secret. */
export interface Keyed extends KubeObject {
  data?: Labels;
}

export interface NodeObject extends KubeObject {
  spec?: { taints?: object[] };
  status?: {
    conditions?: Condition[];
    addresses?: { type: string; address: string }[];
    allocatable?: Labels;
    images?: { names?: string[] }[];
  };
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

export type ObjectOf<Kind extends string> = Kind extends keyof Shapes ? Shapes[Kind] : KubeObject;

export interface Ref {
  kind: string;
  name: string;
  namespace?: string;
}

/** The Kubernetes API, with a default namespace. A missing object is `undefined`; any other failure throws. */
export interface Kube {
  get<Kind extends string>(kind: Kind, name: string): Promise<ObjectOf<Kind> | undefined>;
  list<Kind extends string>(kind: Kind, labels?: Labels): Promise<ObjectOf<Kind>[]>;
  create<T extends KubeObject>(object: T, options?: { dryRun?: boolean }): Promise<T>;
  /** Creates the object, or replaces the one of that name. */
  apply(object: KubeObject, options?: { strict?: boolean }): Promise<void>;
  /** A JSON merge patch or, given a list, a JSON patch. */
  patch(kind: string, name: string, patch: object): Promise<void>;
  /** Without a grace period. */
  remove(kind: string, name: string): Promise<void>;
  in(namespace: string): Kube;
}

/** The API server's answer when it is not a success. */
export class ApiError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

export const hasCondition = (conditions: Condition[] | undefined, type: string): boolean =>
  conditions?.some((condition) => condition.type === type && condition.status === 'True') ?? false;

export const isReady = (object: Pod | NodeObject): boolean =>
  hasCondition(object.status?.conditions, 'Ready') && !object.metadata.deletionTimestamp;

/** Whether a Service's selector picks these labels. An empty selector picks nothing. */
export function selects(selector: Labels | undefined, labels: Labels | undefined): boolean {
  const wanted = Object.entries(selector ?? {});
  return wanted.length > 0 && wanted.every(([key, value]) => labels?.[key] === value);
}

/** A kind as API paths spell it. */
export const pluralOf = (kind: string): string =>
  `${kind
    .toLowerCase()
    .replace(/s$/, 'se')
    .replace(/(?<![aeiou])y$/, 'ie')}s`;
