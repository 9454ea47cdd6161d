import { podTemplateIn } from '../../api/target.ts';
import { isNamedBy, pathOf } from '../../catalogue/adopted/objects.ts';
import { createsPods, isKind } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { Adaptation } from './adaptation.ts';
import { removeLiveState, removeRepeats, removeWhatCannotRun } from './kinds.ts';
import { addNamespaces, fillNamespaces } from './namespaces.ts';
import { adaptServices, admitProbe } from './network.ts';
import { fitToOneNode, reduceRequests } from './pods.ts';
import { encodeSecrets, supplyReferences } from './references.ts';
import { useLocalVolumes } from './volumes.ts';

const steps = [
  removeRepeats,
  removeWhatCannotRun,
  encodeSecrets,
  supplyReferences,
  useLocalVolumes,
  fitToOneNode,
  reduceRequests,
  adaptServices,
  admitProbe,
  addNamespaces,
];

/** Returns copies of the objects that can run on one kind node. Objects that name no namespace get `namespace`. */
export function adapt(objects: KubeObject[], namespace: string, leaveOut: string[][] = []): Adaptation {
  const app = new Adaptation(objects);
  fillNamespaces(app.objects, namespace);
  removeLiveState(app);
  app.leaveOut((object) => leaveOut.some((entry) => isNamedBy(object, entry)) && '`leaveOut` names it');
  for (const object of app.objects.filter(isIncomplete)) app.blockers.add(`${pathOf(object)} has no complete spec.`);
  if (app.blockers.size === 0) for (const step of steps) step(app);
  return app;
}

/** Such as a patch for kustomize, in a folder of plain manifests. */
function isIncomplete(object: KubeObject): boolean {
  if (
    !['Service', 'NetworkPolicy', 'HorizontalPodAutoscaler'].some((kind) => isKind(object, kind)) &&
    !createsPods(object)
  )
    return false;
  const spec = object.spec as { jobTemplate?: KubeObject } | undefined;
  if (!spec || (object.kind === 'CronJob' && !spec.jobTemplate?.spec)) return true;
  const containers = podTemplateIn(object)?.spec?.containers;
  return (
    createsPods(object) && !(Array.isArray(containers) && containers.every((each) => typeof each?.image === 'string'))
  );
}
