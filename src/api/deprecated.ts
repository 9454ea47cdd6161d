// Every name that a release has exported and that now has a better one. They all keep working.
import { ingressController, nodePortService } from '../../scenarios/_apps/parts.ts';
import { ApiError, hasCondition } from '../kube/objects.ts';
import { portsOf as portsOfRole } from '../workload/ports.ts';
import type { DrillContext } from './app.ts';
import type { Fault, FaultMaker } from './fault.ts';
import { dryRunPod } from './live.ts';
import type { Manifests } from './manifests.ts';
import type { ScenarioParams } from './params.ts';
import type { SeededRandom } from './random.ts';
import type { Scenario } from './scenario.ts';
import { isSubset } from './subset.ts';

/** @deprecated Use `DrillContext`. */
export type Scene = DrillContext;
/** @deprecated Use `ScenarioParams`. */
export type Setting = ScenarioParams;
/** @deprecated Use `SeededRandom`. */
export type Draw = SeededRandom;
/** @deprecated A scenario now offers its fault to facilitators with `addable`. */
export type Extra = { id: string; title: string; scenario: Scenario };

/** @deprecated Use `ApiError`. */
export const Refusal: typeof ApiError = ApiError;
/** @deprecated Use `ApiError`. */
export type Refusal = ApiError;
/** @deprecated Use `isSubset`. */
export const covers: typeof isSubset = isSubset;
/** @deprecated Use `hasCondition`. */
export const holds: typeof hasCondition = hasCondition;
/** @deprecated Use `dryRunPod`. */
export const admit: typeof dryRunPod = dryRunPod;
/** @deprecated Use `sampleProgram.portsOf`, which takes a container. */
export const portsOf: typeof portsOfRole = portsOfRole;
/** @deprecated Use `parts.nodePortService`. */
export const frontDoor: typeof nodePortService = nodePortService;
/** @deprecated Use `parts.ingressController`. */
export const edge: typeof ingressController = ingressController;

declare module './fault.ts' {
  interface Fault {
    /** @deprecated Use `prepareManifests`. */
    equip?(manifests: Manifests): void;
    /** @deprecated Use `breakManifests`. */
    edit?(manifests: Manifests): void;
    /** @deprecated Use `beforeWorkloads`. */
    arm?(context: DrillContext): Promise<void>;
  }
}

const renamedFields = [
  ['equip', 'prepareManifests'],
  ['edit', 'breakManifests'],
  ['arm', 'beforeWorkloads'],
] as const;

export const deprecatedFields = renamedFields.map(([oldName]) => oldName);

/** On a built-in fault, this holds the fault as it was before a user copied or changed it. */
const original = Symbol('original');
const builtInHooks = new WeakSet<object>();

/** Gives a built-in fault its old fields too, for programs that read or replace them. */
export const withDeprecatedFields =
  (make: FaultMaker): FaultMaker =>
  (app, params) => {
    const fault = make(app, params);
    const old = renamedFields.flatMap(([oldName, name]) => (fault[name] ? [[oldName, fault[name]] as const] : []));
    for (const [, hook] of old) builtInHooks.add(hook);
    return { ...fault, ...Object.fromEntries(old), [original]: fault };
  };

/** A fault's renamed hooks, under their new names. In a copy of a built-in fault, the name that the user changed wins. */
export function renamedHooksOf(fault: Fault & { [original]?: Fault }): Partial<Fault> {
  const hooks = renamedFields.map(([oldName, name]) => {
    const [oldHook, newHook] = [fault[oldName], fault[name]];
    const own = new Set([oldHook, newHook].filter((hook) => hook && !builtInHooks.has(hook)));
    if (own.size > 1)
      throw new Error(`it has both \`${name}\` and its old name \`${oldName}\`. Keep only \`${name}\`.`);
    const wasRemoved = fault[original]?.[name] && !(oldHook && newHook);
    return [name, [...own][0] ?? (wasRemoved ? undefined : (newHook ?? oldHook))];
  });
  return Object.fromEntries(hooks);
}
