// Makes the changes that the manual lists as harmless. They are written from that list, and not from the code that judges them.

import { ownedBy } from '../../api/manifests.ts';
import type { Plan } from '../../drill/plan/plan.ts';
import { isKind, titleOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { withProgram } from '../../workload/mount.ts';
import * as sampleProgram from '../../workload/sample-program.ts';
import type { Maker, Mutation } from './spoil.ts';

const edited = (title: string, object: KubeObject, edit: (copy: KubeObject) => unknown): Mutation => {
  const after = structuredClone(object);
  edit(after);
  return { title: `${title} ${titleOf(object)}`, object, before: object, after, isHarmless: true };
};

const created = (object: KubeObject): Mutation => ({
  title: `create ${titleOf(object)}`,
  object,
  after: object,
  isHarmless: true,
});

export function harmlessMakers({ app, params }: Plan): Maker[] {
  const metadata = { name: 'left-behind', namespace: params.namespace };
  const ownDeployments = (objects: KubeObject[]) =>
    objects.filter(ownedBy(app)).filter((each) => isKind(each, 'Deployment'));

  const annotate: Maker = (objects, pick) => {
    const object = pick(objects);
    const note = { 'example.com/note': 'seen' };
    return (
      object &&
      edited('annotate', object, (copy) => (copy.metadata.annotations = { ...copy.metadata.annotations, ...note }))
    );
  };
  const label: Maker = (objects, pick) => {
    const object = pick(
      objects.filter(({ kind }) => ['ConfigMap', 'Secret', 'Service', 'Deployment', 'StatefulSet'].includes(kind)),
    );
    return (
      object && edited('label', object, (copy) => (copy.metadata.labels = { ...copy.metadata.labels, seen: 'yes' }))
    );
  };
  const addUnused: Maker = (_objects, pick) => {
    const object = pick([
      { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { note: 'seen' } },
      { apiVersion: 'v1', kind: 'Secret', metadata, data: { note: btoa('nothing secret') } },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
      { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata, rules: [] },
    ]);
    return object && created(object);
  };
  const leavePod: Maker = () => {
    const tool = sampleProgram.container(params, 'tool', 'batch');
    return created({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata,
      spec: withProgram(params, { containers: [tool], terminationGracePeriodSeconds: 0 }),
    });
  };
  const addReplica: Maker = (objects, pick) => {
    const object = pick(ownDeployments(objects).filter(({ spec }) => Number(spec.replicas) > 1));
    return (
      object &&
      edited('add a replica to', object, ({ spec }) =>
        Object.assign(spec as object, { replicas: Number(object.spec.replicas) + 1 }),
      )
    );
  };
  const pace: Maker = (objects, pick) => {
    const [object, fields] = [
      pick(ownDeployments(objects)),
      pick([{ revisionHistoryLimit: 3 }, { progressDeadlineSeconds: 300 }]),
    ];
    return (
      object &&
      edited(`set ${Object.keys(fields ?? {})} of`, object, ({ spec }) => Object.assign(spec as object, fields))
    );
  };
  const addBudget: Maker = (objects, pick) => {
    const object = objects.some((each) => isKind(each, 'PodDisruptionBudget'))
      ? undefined
      : pick(ownDeployments(objects));
    const spec = { maxUnavailable: 1, selector: object?.spec.selector };
    return (
      object &&
      created({
        apiVersion: 'policy/v1',
        kind: 'PodDisruptionBudget',
        metadata: { ...metadata, namespace: object.metadata.namespace },
        spec,
      })
    );
  };
  return [annotate, label, addUnused, leavePod, addReplica, pace, addBudget];
}
