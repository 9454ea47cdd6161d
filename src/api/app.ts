// An app has checks, a check gets the drill's context, and the context has the app. So these types share a file.
import { z } from 'zod';
import type { Api } from '../kube/api.ts';
import type { Kube, KubeObject, Labels, Ref } from '../kube/objects.ts';
import type { Reply, Request } from '../traffic/request.ts';
import type { Observation } from './observation.ts';
import type { ScenarioParams } from './params.ts';
import { callable, flag, name, named, needs, text } from './shapes.ts';

const port = z.int().min(1).max(65535);

const targetSchema = z.strictObject({
  /** The workload's name. */
  name: text,
  /** The workload's kind. */
  kind: z.enum(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicationController', 'Pod']),
  /** The container's name. The default is the container that has the workload's name, or else kubectl's default. */
  container: name.optional(),
  /** The Service's name. The default is the workload's name, or else the only Service that selects its pods. */
  service: name.optional(),
  /** The port that the process listens on. */
  port,
  /** The port that the Service offers. */
  servicePort: port,
  /** The name of a workload that calls the Service, for faults on the client's side. */
  client: text.optional(),
});

/** The part of an app that faults break: one container of a workload, and one port of the Service in front of it. */
export interface Target extends z.infer<typeof targetSchema> {}

const packagingSchema = z.strictObject({
  /** The player's shell gets Helm only in a drill that uses it. kustomize is a part of kubectl. */
  tool: z.enum(['helm', 'kustomize']),
  /** The repository's files by path, for one version of the team's objects. `render` must give those objects back. */
  files: callable<(objects: KubeObject[]) => Record<string, string>>(),
  /** Deploys the repository. The drill is deployed with it too. */
  deploy: text,
  /** Prints the objects that `deploy` would apply, and changes nothing. */
  render: text,
});

/** How a tool turns the app's repository into the team's objects. The commands run at the top of the repository. */
export interface Packaging extends z.infer<typeof packagingSchema> {}

export const verifierSchema = named<Verifier>(
  z.object({ id: text, title: text, kind: z.enum(['traffic', 'healthy', 'guard']), observe: callable() }),
);

const manifest = named<KubeObject>(
  z.looseObject({ apiVersion: text, kind: text, metadata: z.looseObject({ name: text }) }),
);

export const appSchema = z
  .strictObject({
    /** The objects to deploy. Leave `metadata.namespace` out, or take it from the parameters. */
    manifests: manifest.array().min(1),
    /** The part that faults break. */
    target: named<Target>(targetSchema),
    /** What the player must achieve, for the briefing. */
    goal: text,
    /** At least one must be of the kind `traffic`. */
    checks: verifierSchema
      .array()
      .refine((checks) => checks.some(({ kind }) => kind === 'traffic'), 'must hold a traffic check'),
    /** Further checks that `verify` runs only on a new pod, for the workloads that `checks` reach only through others. */
    newPodChecks: verifierSchema.array().optional(),
    /**
     * By the name of its workload: the roles and the schema that a PostgreSQL server must keep. An app that
     * `startsHealthy` needs none, because its servers are asked then, also for their rows.
     */
    databases: z.record(text, z.record(text, z.string())).optional(),
    /** Objects whose `team` label has this value are the player's. Objects of other teams must stay unchanged. */
    team: text,
    /** Set if every object is the player's, whatever its labels and its namespace. */
    ownsAll: flag,
    /** Set to deploy the app healthy, and to create again the workloads that a fault changes. Its other pods are never replaced. */
    startsHealthy: flag,
    /** Set if the manifests may have fields that the cluster does not know. They are dropped, as Helm drops them. */
    hasUnknownFields: flag,
    /** Short for `ownsAll`, `startsHealthy` and `hasUnknownFields`, as `adopt` sets them. */
    adopted: flag,
    /** Whether the player's objects are deployed from a git repository. */
    repository: flag,
    /** Set if that repository holds a Helm chart or a kustomization, and not plain manifests. */
    packaging: named<Packaging>(packagingSchema).optional(),
    /** Set to give the pods no way out of the cluster, as `adopt` does. The drill then needs a kind cluster of one node. */
    isolated: flag,
    /** How long a healthy pod may run before it is Ready. `verify` waits at least 15 s for that. */
    startSeconds: z.number().positive().optional(),
    /** What the app needs besides a namespace. */
    needs: needs.optional(),
    /** Runs before anything is applied. */
    prepare: callable<(context: DrillContext) => Promise<void>>().optional(),
  })
  .refine(({ repository, packaging }) => repository || !packaging, {
    path: ['repository'],
    error: 'must be true if the app has `packaging`',
  });

/** A healthy system, and the checks that define healthy. */
export interface App extends z.infer<typeof appSchema> {}

/** A pod that exists only to send requests, for checks of who may reach what. It never becomes Ready. */
export interface Sender {
  /** The default is the drill's namespace. */
  namespace?: string;
  /** The pod's labels. */
  labels?: Labels;
  /**
   * A network plugin may let a new pod's first packets through, whatever the policies say. With this, the pod sends the
   * requests again, for up to 5 s, until this accepts the replies.
   */
  until?(replies: Reply[]): boolean;
}

/** Gives checks and faults access to a running drill. */
export interface DrillContext extends ScenarioParams {
  /** The drill's app, without its faults. */
  app: App;
  /** The Kubernetes API, in the drill's namespace. */
  kube: Kube;
  /** Sends one request to a path of the API server, such as `/readyz`, and returns its answer. */
  api: Api;
  /** Waits until kube-proxy has applied every change so far. It returns false if that does not happen in a few seconds. */
  awaitRouting(): Promise<boolean>;
  /** Sends up to 200 requests at once from the probe pod. With `from`, it starts a pod for them, which takes seconds. */
  send(requests: Request[], from?: Sender): Promise<Reply[]>;
  /** Runs a shell script as root on a node, by default the control plane's, and returns what it printed. */
  node(script: string, name?: string): Promise<string>;
  /** Runs commands in bash, where kubectl uses the drill's cluster, and returns what they printed. */
  sh(commands: string): Promise<string>;
}

/** How a check is shown in a verdict. */
export interface Check {
  /** Symptoms and shortcuts refer to the check by this. A second check with the same id gets `-2` after it. */
  id: string;
  /** Says what is true when the check passes. */
  title: string;
  /** `traffic` is a path that the outage broke, `healthy` a path that still worked, and a `guard` is a house rule. */
  kind: 'traffic' | 'healthy' | 'guard';
  /** The object that it asks, if it is about one. */
  subject?: Ref;
  /**
   * Set this on a guard whose failure does no harm, and only means that work is left. A `workaround` in which only such
   * guards fail is called a good mitigation.
   */
  mitigation?: boolean;
}

/** A check that can be run. */
export interface Verifier extends Check {
  /**
   * Names a program on the path that applies changes late and reports no status, such as "the ingress controller".
   * If only such checks fail once the cause is gone, `verify` waits up to 30 s for that program.
   */
  waitsFor?: string;
  /**
   * Set this on a check that replaces pods or drains a node. It completes the sentence "`verify` will …", which is in the
   * briefing and is printed before the check runs. Such a check runs alone, once all other traffic flows. If it is a
   * guard, it runs only when every other check has passed.
   */
  disrupts?: string;
  /** Must not change any object, unless the check `disrupts`. If it throws, the check counts as `unknown`. */
  observe(context: DrillContext): Promise<Observation>;
  /** Undoes what `observe` leaves if its process is killed. Every `verify` runs this first. */
  cleanUp?(context: DrillContext): Promise<void>;
}
