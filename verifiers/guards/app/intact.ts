import type { App } from '../../../src/api/app.ts';
import { contextIn } from '../../../src/api/namespaces.ts';
import { type Comparison, comparison, type DesiredState, protects } from '../desired.ts';
import { containerDifferences } from './containers.ts';
import { limitDifferences } from './limits.ts';
import { probeDifferences } from './probes.ts';
import { originalContainers, withLiveVersions } from './versions.ts';
import { volumeDifferences } from './volumes.ts';

export function intact(app: App, desired: DesiredState): Comparison {
  const title = 'The app keeps its containers, volumes, limits and probes';
  return comparison('intact', title, desired, async (context) => {
    const all = await withLiveVersions(context, originalContainers(app, desired));
    const found = all.flatMap((versions) => {
      const there = contextIn(context, versions.workload.metadata.namespace);
      return [
        protects(desired, 'containers') ? containerDifferences(there, versions) : [],
        protects(desired, 'volumes') ? volumeDifferences(versions) : [],
        protects(desired, 'limits') ? limitDifferences(there, versions) : [],
        protects(desired, 'probes') ? probeDifferences(there, versions) : [],
      ];
    });
    return (await Promise.all(found)).flat();
  });
}
