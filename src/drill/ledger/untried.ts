// What an edit may add that works in every experiment, and does harm all the same.

import { podTemplateIn } from '../../api/target.ts';
import type { KubeObject, Pod } from '../../kube/objects.ts';
import { textsIn } from '../../secrets/values.ts';
import type { Edit } from '../changes/attribute.ts';
import { settingsIn } from './loss.ts';

/** The checks ask only for the paths that the app has. And a pod keeps its address for as long as no check replaces it. */
export type Risk = { newPath: string } | { addressOf: string };

/** The paths that nginx serves with the files in this value. */
const routesIn = (value: unknown): string[] =>
  textsIn(value)
    .filter((text) => text.includes('location'))
    .flatMap((text) => [
      ...settingsIn(text)
        .join('\n')
        .matchAll(/\blocation\s+(?:[=~^*]+\s*)?([^\s{;]+)\s*\{/g),
    ])
    .map(([, path = '']) => path);

/** The paths that the probes of these objects ask for. */
const probedPaths = (objects: KubeObject[]): string[] =>
  objects
    .flatMap((object) => podTemplateIn(object)?.spec.containers ?? [])
    .flatMap(({ readinessProbe, livenessProbe, startupProbe }) => [readinessProbe, livenessProbe, startupProbe])
    .flatMap((probe) => probe?.httpGet?.path ?? []);

/** Returns a function that finds the risk in an edit. `earlier` has the app's manifests. */
export function riskFinder(earlier: KubeObject[], now: KubeObject[], pods: Pod[]): (edit: Edit) => Risk | undefined {
  const known = [...routesIn(earlier), ...probedPaths(now)];
  const byAddress = new Map(pods.filter(({ spec }) => !spec.hostNetwork).map((pod) => [pod.status?.podIP, pod]));
  return ({ before, after }) => {
    const newPath = routesIn(after).find((path) => !known.includes(path) && !routesIn(before).includes(path));
    const address = addressesIn(after).find((each) => byAddress.has(each) && !addressesIn(before).includes(each));
    const addressOf = address && byAddress.get(address)?.metadata.name;
    return newPath ? { newPath } : addressOf ? { addressOf } : undefined;
  };
}

/** The cluster's DNS also has a name for each pod's address, with hyphens in place of the dots. */
const addressesIn = (value: unknown): string[] =>
  textsIn(value)
    .flatMap((text) => text.match(/\b\d{1,3}([.-]\d{1,3}){3}\b(?!\/\d?\d\b(?<!32))/g) ?? [])
    .map((address) => address.replaceAll('-', '.'));
