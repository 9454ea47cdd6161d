import { z } from 'zod';
import { isImage } from '../kube/image.ts';
import type { App } from './app.ts';
import { type Domains, examDomains } from './domains.ts';
import type { FaultMaker } from './fault.ts';
import type { Manifests } from './manifests.ts';
import { mostNodes } from './nodes.ts';
import { type Program, programs, type ScenarioParams } from './params.ts';
import { callable, name, named, text } from './shapes.ts';
import type { ResolvedTarget } from './target.ts';
import { levels, trackTitles } from './tracks.ts';

const imageSchema = z.strictObject({
  /** As the manifests name it. */
  name: text.refine(isImage, 'must be the name of an image'),
  /** A file from `docker save`. Without one, the image comes from your engine, which pulls it if necessary. */
  archive: z.union([z.instanceof(URL), text]).optional(),
});

/** An image that a scenario brings. */
export interface OwnImage extends z.infer<typeof imageSchema> {}

const mysterySchema = z.strictObject({
  /** The first pool that has the fault. A released pool cannot get new faults. */
  pool: name,
  /** A fault in a lower layer hides those in higher ones. A fault that blocks pods is low, and a wrong request is high. */
  layer: z.number(),
  /** The parts of the app that the fault changes or depends on. Two faults that share one are never drawn together. */
  parts: text.array().optional(),
});

/** How a fault takes part in mysteries. */
export interface MysteryEntry extends z.infer<typeof mysterySchema> {}

const addableSchema = z.strictObject({
  /** What the facilitator is offered. */
  title: text,
  /** Whether it can be added to the app, whose manifests already have their own faults. */
  fits: callable<(manifests: Manifests, target: ResolvedTarget) => boolean>(),
  /** The ids of faults that it cannot be combined with. */
  conflictsWith: text.array().optional(),
});

/**
 * How a fault is added to a running drill. It may change the target's Service and the node, and add objects such as a
 * NetworkPolicy. It may change no pod.
 */
export interface Addable extends z.infer<typeof addableSchema> {}

const commitSchema = z.strictObject({
  /** The first line of its message. */
  subject: text,
  /** Edits the manifests to what they were before the commit. It must not change a pod template. */
  revert: callable<(manifests: Manifests) => void>(),
});

/** A commit in the app's repository that broke nothing. */
export interface InnocentCommit extends z.infer<typeof commitSchema> {}

const commits = named<InnocentCommit>(commitSchema).array().optional();

export const backgroundSchema = z.strictObject({
  /** Runs after the `prepareManifests` of every fault, and before any `breakManifests`. */
  prepareManifests: callable<(manifests: Manifests) => void>().optional(),
  /** The commits between the first one and the faults' changes, oldest first. */
  commitsBefore: commits,
  /** The commits after the faults' changes, oldest first. */
  commitsAfter: commits,
});

/** Objects and commits that have no part in the outage. */
export interface Background extends z.infer<typeof backgroundSchema> {}

const minor = z.string("must be text, such as '1.34'").regex(/^1\.\d+$/, "must be a minor version, such as '1.34'");
const domains = z.strictObject({
  cka: z.enum(examDomains.cka).array().optional(),
  ckad: z.enum(examDomains.ckad).array().optional(),
});

export const scenarioSchema = z
  .strictObject({
    /** Lower-case letters, digits and hyphens. It may name the cause, because players are shown the title. */
    id: name,
    /** Names only the symptom. */
    title: text,
    /** How hard it is. */
    level: z.enum(levels),
    /** About how long it takes. */
    minutes: z.number().positive(),
    /** Words such as `dns` or `storage`. */
    topics: text.array(),
    /** The domains of the CKA and CKAD exams that it practises. */
    domains: named<Domains>(domains).optional(),
    /** The namespace to use on kind. Manifests and commands must take the real one from the parameters. */
    namespace: name.refine(
      (value) => !/^(kube-|faultdrill-|local-path-storage$)/.test(value),
      'must not be one that the cluster already has',
    ),
    /** The alert or ticket. The briefing adds the app's goal, the faults' own traffic checks and the house rules. */
    story: callable<(params: ScenarioParams) => string>(),
    /** The healthy system. */
    app: callable<(params: ScenarioParams) => App>(),
    /** At least one, in the order in which the player finds them. */
    faults: callable<FaultMaker>().array().min(1, 'must hold at least one fault'),
    /** What else is there, so that a fault's objects and commit do not stand out. `background` fits the built-in apps. */
    background: callable<(app: App, params: ScenarioParams) => Background>().optional(),
    /** How many nodes the cluster has, the control plane's included. With several, the app runs on the workers. The default is 1. */
    nodes: z.int().min(1).max(mostNodes).optional(),
    /** Real programs that only a hook uses. Those that a manifest, hint or fix names are loaded anyway. */
    programs: named<Program>(z.enum(programs)).array().optional(),
    /** Your own images, to load onto the node. */
    images: named<OwnImage>(imageSchema).array().optional(),
    /** The Kubernetes versions that it supports, such as `{ min: '1.34' }`, both ends included. The default is all. */
    kubernetes: z
      .strictObject({ min: minor.optional(), max: minor.optional() })
      .refine(({ min, max }) => !(Number(min?.slice(2)) > Number(max?.slice(2))), 'min must not be newer than max')
      .optional(),
    /** The track that offers it. Lower positions are played first. */
    track: z.strictObject({ id: z.enum(Object.keys(trackTitles)), position: z.number() }).optional(),
    /** Lets mysteries draw the scenario's fault. The scenario must have exactly one, and it must fit the app `shop`. */
    mystery: named<MysteryEntry>(mysterySchema).optional(),
    /** Lets a facilitator add the scenario's fault to another outage. The scenario must have exactly one. */
    addable: named<Addable>(addableSchema).optional(),
    /** The cause that `faultdrill check` reports for the target's Service. Leave it out if that Service is healthy. */
    checkCause: text.optional(),
  })
  .refine(({ faults, mystery, addable }) => faults.length === 1 || !(mystery || addable), {
    path: ['faults'],
    error: 'must hold exactly one fault if the scenario has `mystery` or `addable`',
  });

/** A story, an app, and the faults in it. It is the default export of `scenario.ts`. */
export interface Scenario extends z.infer<typeof scenarioSchema> {}
