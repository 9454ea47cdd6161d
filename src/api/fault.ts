import { z } from 'zod';
import type { Ref } from '../kube/objects.ts';
import { type App, type DrillContext, verifierSchema } from './app.ts';
import { type Hop, hops } from './hops.ts';
import type { Manifests } from './manifests.ts';
import type { Symptom } from './observation.ts';
import type { ScenarioParams } from './params.ts';
import { callable, flag, name, named, needs, pattern, text } from './shapes.ts';

/** Creates a fault for an app. If the app lacks a part that the fault needs, it says so with `requires`. */
export type FaultMaker = (app: App, params: ScenarioParams) => Fault;

const hintSchema = z.strictObject({
  /** What the player reads. */
  text,
  /** Commands that change nothing. `prove` runs them during the outage. */
  run: text.optional(),
  /** What their output must contain. */
  shows: pattern.optional(),
});

/** One of a fault's three hints. */
export interface Hint extends z.infer<typeof hintSchema> {}

const fixSchema = z.strictObject({
  /** Says what to do. */
  title: text,
  /** The shell commands that a person would type. */
  run: text,
  /** How it compares with the other fixes. */
  tradeoff: text,
});

/** A sound way to end the outage. */
export interface Fix extends z.infer<typeof fixSchema> {}

const shortcutSchema = z.strictObject({
  /** Says what is done. */
  title: text,
  /** The shell commands that a person would type. */
  run: text,
  /** The verdict that it must get. */
  verdict: z.enum(['broken', 'workaround']),
  /** The id of the check that must fail. */
  caughtBy: text,
  /**
   * Set this if traffic must stop again when the pods are replaced and the app is deployed again. With
   * `caughtBy: 'reboot'`, the node is restarted instead.
   */
  fragile: flag,
});

/** A tempting change that must not be accepted. */
export interface Shortcut extends z.infer<typeof shortcutSchema> {}

const lessonSchema = z.strictObject({
  /** What was wrong. */
  cause: text,
  /** Why the usual checks did not show it. */
  blindSpot: text,
  /** How to keep it from happening again. */
  prevention: text,
  /** The address of a page in the Kubernetes documentation. */
  docs: z.url({ protocol: /^https?$/ }).optional(),
  /** What to try next, with the commands. */
  practice: z.strictObject({ text, run: text }).array().optional(),
});

/** What the debrief teaches. */
export interface Lesson extends z.infer<typeof lessonSchema> {}

/** Something that `verify` is waiting for. */
export interface Pending {
  /** Completes the sentence "Still waiting: …". */
  what: string;
  /** Names how far the work has come. A wait gets its time again at each new stage. */
  stage?: string;
  /** A command that shortens the wait. */
  nudge?: string;
}

const pending = callable<(context: DrillContext) => Promise<Pending | undefined>>().optional();

const waitSchema = z.strictObject({
  /** Returns what a hint shows and Kubernetes has not reported yet. A drill starts only when this returns nothing. */
  outage: pending,
  /** Returns what a correct fix must still wait for. */
  fix: pending,
  /** How long `verify` waits for a fix. The default is 45. */
  seconds: z.number().positive().optional(),
  /** While this is true, nothing else can finish, so nothing is waited for. */
  suspends: callable<(context: DrillContext) => Promise<boolean>>().optional(),
  /**
   * A check that all others depend on. While it fails, the drill is `broken`, and nothing else is asked. So the fault's
   * `present` must work without it.
   */
  gate: verifierSchema.optional(),
});

/** A wait strategy. `waits` has the usual ones. */
export interface Wait extends z.infer<typeof waitSchema> {}

const protection = z.enum(['containers', 'volumes', 'limits', 'probes', 'secrets', 'cluster', 'data']);

/** Something that every drill protects. `cluster` is what the guards `safe` and `reach` judge, and `data` what `database` does. */
export type Protection = z.infer<typeof protection>;

const edit = callable<(manifests: Manifests) => void>().optional();
const hook = callable<(context: DrillContext) => Promise<void>>().optional();
const [hint, fix] = [named<Hint>(hintSchema), named<Fix>(fixSchema)];
const refs = named<Ref>(z.strictObject({ kind: text, name: text, namespace: text.optional() })).array();
const genericShortcuts = z.enum(['restart', 'undo']).array().optional();
const symptom = z.union([z.enum(['passes', 'fails']), text.array().min(1), pattern], {
  error: "must be 'passes', 'fails', a list of codes or a regular expression",
});

export const faultSchema = z.strictObject({
  /** Lower-case letters, digits and hyphens. */
  id: name,
  /** What the fault needs besides a namespace. Such a scenario is refused on a shared cluster. */
  needs: needs.optional(),
  /** Adds what the healthy app needs for this fault to be possible. */
  prepareManifests: edit,
  /** Does the same for what manifests cannot do, such as a taint on a node. It runs before anything is applied. */
  prepareCluster: hook,
  /** Breaks the manifests before they are deployed, so that no healthy pod is left serving. */
  breakManifests: edit,
  /** For an app with `packaging`: edits the repository's files. What they render must be what `breakManifests` made. */
  breakFiles: callable<(files: Record<string, string>) => void>().optional(),
  /** Records `breakManifests` as a git commit and a Deployment revision, with the healthy version before it. */
  change: z.strictObject({ subject: text, body: text.optional() }).optional(),
  /** Runs when everything but the workloads is applied. Wait here for an admission rule to take effect. */
  beforeWorkloads: hook,
  /** Runs when the workloads are up, for what manifests cannot do. */
  inject: hook,
  /**
   * Whether the cause is still in effect. It also decides the `cause` guard: while it is true, a drill whose traffic
   * flows is a `workaround`. So it must be false after every sound fix. It chooses the next hint, and while it is true
   * `verify` does not wait for rollouts. It never earns a pass by itself.
   */
  present: callable<(context: DrillContext) => Promise<boolean>>(),
  /** Set this if `present` can see only the symptom. `verify` then waits for rollouts even while it is true. */
  presentIsSymptom: flag,
  /** What to wait for, other than a rollout. */
  waits: named<Wait>(waitSchema).array().optional(),
  /** Short for `waits: [{ fix }]`. */
  pending,
  /** `prove` calls `replace` after a fix, to get new pods. Put an event around that, such as the next rotation of a token. */
  withNewPods: callable<(context: DrillContext, replace: () => Promise<void>) => Promise<void>>().optional(),
  /**
   * By check id: what it gives during the outage. A drill starts only when these are seen. At least one check must
   * fail. Ids that the app does not have are skipped.
   */
  symptoms: z.record(text, named<Symptom>(symptom)),
  /** What the player sees of this fault, such as "the pods were not Ready". Among several faults, `verify` names it so. */
  symptom: text.optional(),
  /** What the general guards must not protect, because a sound fix has to remove or weaken it. */
  mayChange: named<Protection>(protection).array().optional(),
  /** Checks and guards to add to the app's. */
  checks: verifierSchema.array().optional(),
  /** Where to look, what the evidence means, and why it happens. The first fix is the fourth hint. */
  hints: named<[Hint, Hint, Hint]>(hint.array().length(3, 'must hold three hints; the first fix makes the fourth')),
  /** `prove` shows that each one is `solved`. */
  fixes: named<[Fix, ...Fix[]]>(fix.array().min(1, 'must hold at least one fix')),
  /** `prove` shows that none of them is `solved`. The list may be empty. */
  shortcuts: named<Shortcut>(shortcutSchema).array(),
  /** The generic shortcuts that make traffic flow here. The others must leave the drill `broken`. */
  workarounds: genericShortcuts,
  /** The generic shortcuts that are a sound fix here. `prove` leaves them out, so list them among the fixes. */
  fixedBy: genericShortcuts,
  /** For the debrief. */
  lesson: named<Lesson>(lessonSchema),
  /** The objects that contain the cause. The list is empty if the cause is on the node. */
  culprits: refs,
  /** Other objects that a sound fix may change. The name `*` means any object of that kind. */
  repairs: refs.optional(),
  /** Where a request fails. */
  hop: named<Hop>(z.enum(hops)),
  /** Words that would give the cause away. No briefing, name, annotation or `verify` line may match. */
  spoilers: pattern,
});

/** One way to break an app. */
export interface Fault extends z.infer<typeof faultSchema> {}
