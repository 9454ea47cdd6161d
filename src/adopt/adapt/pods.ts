import { allContainers } from '../../../verifiers/guards/app/versions.ts';
import { podTemplateIn } from '../../api/target.ts';
import { pathOf } from '../../catalogue/adopted/objects.ts';
import type { Controller, KubeObject, PodTemplate } from '../../kube/objects.ts';
import { amountOf } from '../../kube/quantity.ts';
import type { Adaptation } from './adaptation.ts';

export const templatesIn = ({ objects }: Adaptation): [KubeObject, PodTemplate][] =>
  objects.flatMap((object) => {
    const template = podTemplateIn(object);
    return template ? [[object, template] as [KubeObject, PodTemplate]] : [];
  });

const replicasOf = (object: KubeObject): number => (object as Controller).spec.replicas ?? 1;

/** A StatefulSet keeps all its replicas, because its members may count each other. */
const mostReplicas = 3;

export function fitToOneNode(app: Adaptation): void {
  for (const [object, { spec }] of templatesIn(app)) {
    const placement = ['nodeName', 'nodeSelector', 'affinity', 'topologySpreadConstraints', 'schedulerName'] as const;
    for (const field of placement.filter((each) => Object.keys(spec[each] ?? {}).length > 0)) {
      if (spec[field] !== 'default-scheduler')
        app.note(object, 'The rules for placing the pods were removed, because there is one node');
      delete spec[field];
    }
    if (
      spec.priorityClassName &&
      !spec.priorityClassName.startsWith('system-') &&
      !app.find('PriorityClass', spec.priorityClassName)
    ) {
      app.note(object, 'The priority was removed, because the manifests do not have its class');
      delete spec.priorityClassName;
      delete spec.priority;
    }
    if (spec.runtimeClassName) app.note(object, 'The runtime class was removed, because the node has one runtime');
    delete spec.runtimeClassName;
    if (object.kind === 'Deployment' && replicasOf(object) > mostReplicas) {
      app.note(object, `The replicas were reduced to ${mostReplicas}`);
      (object as Controller).spec.replicas = mostReplicas;
    }
    for (const container of allContainers({ spec })) {
      // The images are loaded onto the node beforehand. So a misspelt name can never fetch a stranger's image.
      container.imagePullPolicy = 'Never';
      for (const port of object.kind === 'DaemonSet' || spec.hostNetwork ? [] : (container.ports ?? [])) {
        if (port.hostPort) app.note(object, 'The hostPort was removed, because two pods on one node cannot share it');
        delete port.hostPort;
      }
      const device = Object.keys({ ...container.resources?.requests, ...container.resources?.limits }).find((name) =>
        name.includes('/'),
      );
      if (device) app.blockers.add(`${pathOf(object)} needs ${device}, which the node does not have.`);
    }
    delete spec.imagePullSecrets;
  }
}

/** What a laptop with two cores has left beside the control plane, with room for a rollout. */
const room = { cpu: { total: '500m', each: '10m' }, memory: { total: '2Gi', each: '64Mi' } };

/** A request only reserves room, so a smaller one changes nothing for the program. The limits stay. */
export function reduceRequests(app: Adaptation): void {
  const containers = templatesIn(app).flatMap(([object, template]) =>
    allContainers(template).map((container) => ({ object, container })),
  );
  for (const [name, { total, each }] of Object.entries(room)) {
    const requestOf = ({ container: { resources } }: (typeof containers)[number]) =>
      amountOf(resources?.requests?.[name] ?? resources?.limits?.[name] ?? 0);
    if (containers.reduce((sum, one) => sum + requestOf(one) * replicasOf(one.object), 0) <= amountOf(total)) continue;
    for (const { object, container } of containers.filter((one) => requestOf(one) > amountOf(each))) {
      container.resources = { ...container.resources, requests: { ...container.resources?.requests, [name]: each } };
      app.note(object, `The ${name} request was reduced to ${each}, so that all pods fit on one small node`);
    }
  }
}
