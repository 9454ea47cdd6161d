// The checks ask only for the paths that the app has. So no experiment shows what a new path gives away.

import { podTemplateIn } from '../../api/target.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { textsIn } from '../../secrets/values.ts';
import { settingsIn } from './loss.ts';

/** The paths that nginx serves with the files in this value. */
export const routesIn = (value: unknown): string[] =>
  textsIn(value)
    .filter((text) => text.includes('location'))
    .flatMap((text) => [
      ...settingsIn(text)
        .join('\n')
        .matchAll(/\blocation\s+(?:[=~^*]+\s*)?([^\s{;]+)\s*\{/g),
    ])
    .map(([, path = '']) => path);

/** The paths that the probes of these objects ask for. */
export const probedPaths = (objects: KubeObject[]): string[] =>
  objects
    .flatMap((object) => podTemplateIn(object)?.spec.containers ?? [])
    .flatMap(({ readinessProbe, livenessProbe, startupProbe }) => [readinessProbe, livenessProbe, startupProbe])
    .flatMap((probe) => probe?.httpGet?.path ?? []);
