import type { App } from '../../api/app.ts';
import type { Fault } from '../../api/fault.ts';
import { Manifests } from '../../api/manifests.ts';
import { versionsOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { BrokenField } from '../store/events.ts';
import { changedFields } from './fields.ts';
import { comparable } from './objects.ts';

/** Runs the fault's `breakManifests`, and returns the fields that it changed. */
export function breakAndCompare(manifests: Manifests, fault: Fault): BrokenField[] {
  const before = manifests.objects.map(comparable);
  fault.breakManifests?.(manifests);
  return versionsOf(before, manifests.objects.map(comparable)).flatMap(({ object, before, after }) =>
    changedFields(before, after).map(({ path }) => ({ kind: object.kind, name: object.metadata.name, path })),
  );
}

/** For each fault, the fields that it changes in the `prepared` manifests. */
export function brokenFieldsOf(app: App, faults: Fault[], prepared: KubeObject[]): Map<Fault, BrokenField[]> {
  const manifests = new Manifests(prepared, app.target);
  const inOrder = [...faults.filter(({ change }) => !change), ...faults.filter(({ change }) => change)];
  return new Map(inOrder.map((fault) => [fault, breakAndCompare(manifests, fault)]));
}
