// What a user's scenario must look like. The compiler checks the same, but a user's scenario is not compiled.

import { z } from 'zod';
import { deprecatedFields } from '../../api/deprecated.ts';
import { examDomains } from '../../api/domains.ts';
import { hops, protections } from '../../api/fault.ts';
import { mostNodes } from '../../api/nodes.ts';
import { programs } from '../../api/params.ts';
import { levels } from '../../api/scenario.ts';
import { targetKinds } from '../../api/target.ts';
import { rankOf } from '../../cluster/versions.ts';
import { mistakeAt } from '../../drill/plan/scenario-error.ts';
import { trackTitles } from '../tracks.ts';

export const idPattern = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

const name = z.string().regex(idPattern, 'must be up to 63 lower-case letters, digits and inner hyphens');
const text = z.string().min(1, 'must not be empty');
const callable = z.custom((value) => typeof value === 'function', 'must be a function');
const pattern = z
  .instanceof(RegExp, { error: 'must be a regular expression' })
  .refine((value) => !value.global && !value.sticky, 'must not have the g or y flag');
const needs = z.array(z.enum(['node', 'cluster'])).optional();
const minor = z.string("must be text, such as '1.34'").regex(/^1\.\d+$/, "must be a minor version, such as '1.34'");
const port = z.int().min(1).max(65535);
const ref = z.strictObject({ kind: text, name: text, namespace: text.optional() });
const verifier = z.object({ id: text, title: text, kind: z.enum(['traffic', 'healthy', 'guard']), observe: callable });

export const scenarioSchema = z
  .strictObject({
    id: name,
    title: text,
    level: z.enum(levels),
    minutes: z.number().positive(),
    topics: z.array(text),
    namespace: name.refine(
      (value) => !/^(kube-|faultdrill-|local-path-storage$)/.test(value),
      'must not be one that the cluster already has',
    ),
    domains: z
      .strictObject({
        cka: z.array(z.enum(examDomains.cka)).optional(),
        ckad: z.array(z.enum(examDomains.ckad)).optional(),
      })
      .optional(),
    nodes: z.int().min(1).max(mostNodes).optional(),
    programs: z.array(z.enum(programs)).optional(),
    story: callable,
    app: callable,
    background: callable.optional(),
    faults: z.array(callable).min(1, 'must hold at least one fault'),
    images: z.array(z.strictObject({ name: text, archive: z.union([z.instanceof(URL), text]).optional() })).optional(),
    kubernetes: z
      .strictObject({ min: minor.optional(), max: minor.optional() })
      .refine(({ min, max }) => !(min && max && rankOf(min) > rankOf(max)), 'min must not be newer than max')
      .optional(),
    track: z.strictObject({ id: z.enum(Object.keys(trackTitles)), position: z.number() }).optional(),
    mystery: z.strictObject({ pool: name, layer: z.number(), parts: z.array(text).optional() }).optional(),
    addable: z.strictObject({ title: text, fits: callable, conflictsWith: z.array(text).optional() }).optional(),
    checkCause: text.optional(),
  })
  .refine(({ faults, mystery, addable }) => faults.length === 1 || !(mystery || addable), {
    path: ['faults'],
    error: 'must hold exactly one fault if the scenario has `mystery` or `addable`',
  });

export const appSchema = z
  .strictObject({
    manifests: z.array(z.looseObject({ apiVersion: text, kind: text, metadata: z.looseObject({ name: text }) })).min(1),
    target: z.strictObject({
      name: text,
      kind: z.enum(targetKinds),
      container: name.optional(),
      service: name.optional(),
      port,
      servicePort: port,
      client: text.optional(),
    }),
    goal: text,
    checks: z
      .array(verifier)
      .refine((checks) => checks.some(({ kind }) => kind === 'traffic'), 'must hold a traffic check'),
    team: text,
    repository: z.boolean().optional(),
    packaging: z
      .strictObject({ tool: z.enum(['helm', 'kustomize']), files: callable, deploy: text, render: text })
      .optional(),
    adopted: z.boolean().optional(),
    isolated: z.boolean().optional(),
    startSeconds: z.number().positive().optional(),
    needs,
    prepare: callable.optional(),
  })
  .refine(({ repository, packaging }) => repository || !packaging, {
    path: ['repository'],
    error: 'must be true if the app has `packaging`',
  });

export const faultHooks = [
  'prepareManifests',
  'prepareCluster',
  'breakManifests',
  'breakFiles',
  'beforeWorkloads',
  'inject',
  'pending',
  'unreported',
  'beforeNewPods',
  'afterNewPods',
] as const;

export const faultSchema = z.strictObject({
  ...Object.fromEntries([...faultHooks, ...deprecatedFields].map((hook) => [hook, callable.optional()])),
  id: name,
  needs,
  change: z.strictObject({ subject: text, body: text.optional() }).optional(),
  unvalidated: z.boolean().optional(),
  stopsApiServer: z.boolean().optional(),
  stopsRollouts: z.boolean().optional(),
  present: callable,
  presentIsSymptom: z.boolean().optional(),
  symptoms: z.record(
    text,
    z.union([pattern, z.literal('passes')], { error: "must be a regular expression or 'passes'" }),
  ),
  symptom: text.optional(),
  mayChange: z.array(z.enum(protections)).optional(),
  checks: z.array(verifier).optional(),
  hints: z
    .array(z.strictObject({ text, run: text.optional(), shows: pattern.optional() }))
    .length(3, 'must hold three hints; the first fix makes the fourth'),
  fixes: z.array(z.strictObject({ title: text, run: text, tradeoff: text })).min(1, 'must hold at least one fix'),
  shortcuts: z.array(
    z.strictObject({
      title: text,
      run: text,
      verdict: z.enum(['broken', 'workaround']),
      caughtBy: text,
      fragile: z.boolean().optional(),
    }),
  ),
  workarounds: z.array(z.enum(['restart', 'undo'])).optional(),
  fixedBy: z.array(z.enum(['restart', 'undo'])).optional(),
  lesson: z.strictObject({
    docs: z.url({ protocol: /^https?$/ }).optional(),
    cause: text,
    blindSpot: text,
    prevention: text,
    practice: z.array(z.strictObject({ text, run: text })).optional(),
  }),
  culprits: z.array(ref),
  repairs: z.array(ref).optional(),
  hop: z.enum(hops),
  spoilers: pattern,
});

const commits = z.array(z.strictObject({ subject: text, revert: callable })).optional();
export const backgroundSchema = z.strictObject({
  prepareManifests: callable.optional(),
  commitsBefore: commits,
  commitsAfter: commits,
});

export const storySchema = z.string('must return text');

/** Throws a ScenarioError that names every field that is wrong, with the reason. `field` is the value's own path. */
export function validate(schema: z.ZodType, value: unknown, file: string, field?: string): void {
  const { error } = schema.safeParse(value, {
    error: ({ input, code }) => (input === undefined && code !== 'custom' ? 'is missing' : undefined),
  });
  if (!error) return;
  const pathOf = (path: PropertyKey[]) => [field, z.core.toDotPath(path)].filter(Boolean).join('.') || 'default export';
  throw mistakeAt({ file }, error.issues.map(({ path, message }) => `${pathOf(path)}: ${message}`).join('; '));
}
