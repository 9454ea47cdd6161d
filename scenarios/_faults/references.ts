import type { ScenarioParams } from 'faultdrill';
import {
  type App,
  type ConfigReference,
  type DrillContext,
  isKind,
  isUnmet,
  lines,
  liveTemplate,
  type PodTemplate,
  quote,
  referencesOf,
  requires,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { podTemplateOf, withRestart } from './pod-template.ts';
import type { LibraryFault, PortableFault } from './portable.ts';
import { typoOf } from './typo.ts';

/** The pod's references to objects of the app that it cannot start without. */
const requiredIn = (app: App, template: PodTemplate): ConfigReference[] =>
  referencesOf(template).filter(
    ({ kind, name, optional }) =>
      !optional && app.manifests.some((object) => isKind(object, kind) && object.metadata.name === name),
  );

/** Whether a new pod would lack this object, or one of its keys. A reference that was only made optional still does. */
const lacks = (kind: string, name: string) => async (context: DrillContext) => {
  const template = await liveTemplate(context);
  const named = template ? referencesOf(template).filter((each) => each.kind === kind && each.name === name) : [];
  return (await Promise.all(named.map((reference) => isUnmet(context.kube, reference)))).includes(true);
};

const missingObject = (id: string, what: ConfigReference['kind'], topics: string[], page: string): PortableFault => ({
  id,
  level: 'beginner',
  topics,
  target: 'workload',
  layer: 'pod',
  make(app, params) {
    const { kind, name, template, kubectl, ...pod } = podTemplateOf(app, params);
    const reference = requiredIn(app, template).find((each) => each.kind === what);
    requires(reference, `a pod that reads a ${what}`);
    const wrong = typoOf(reference.name, params.draw);
    const place = reference.path[0] === 'volumes' ? 'A volume' : 'A variable';
    return {
      ...pod.inWorkload,
      repairs: [{ kind: what, name: wrong }],
      breakManifests(manifests) {
        const parent = reference.path
          .slice(0, -1)
          .reduce<object>((owner, key) => Reflect.get(owner, key), manifests.template().spec);
        Reflect.set(parent, reference.path.at(-1) ?? '', wrong);
      },
      present: lacks(what, wrong),
      symptom: `the containers of ${name} never started`,
      hints: [
        pod.listPods('Did their containers start?', /ContainerCreating|Init:|CreateContainerConfigError/),
        pod.podEvents(
          "The kubelet cannot put the container's variables and volumes together. The events say what it lacks.",
          /not found/,
        ),
        {
          text: `${place} of ${name} comes from ${what} ${wrong}, which does not exist. The right name is ${reference.name}.`,
          run: `${kubectl} get ${what.toLowerCase()}s`,
        },
      ],
      fixes: [
        {
          title: `Refer to ${what} ${reference.name}`,
          run: pod.setField(reference.path, reference.name),
          tradeoff: `There is still only one ${what}. A copy under the wrong name would work too, until one of the two is changed.`,
        },
      ],
      lesson: {
        cause: `${kind} ${name} referred to ${what} ${wrong}, where ${reference.name} was meant.`,
        blindSpot: `The API server does not check that a ${what} exists. There was no log, because no container started.`,
        prevention: 'Write the name of the object and each reference to it from one value.',
        docs: docsAt(page),
      },
    };
  },
});

export const missingConfigMap = missingObject(
  'missing-config-map',
  'ConfigMap',
  ['configuration'],
  'concepts/configuration/configmap',
);
export const missingSecret = missingObject(
  'missing-secret',
  'Secret',
  ['secrets', 'configuration'],
  'concepts/configuration/secret',
);

/** The key that this reference of the target's pods names gets another name. */
export function renamedKeyFault(
  app: App,
  params: ScenarioParams,
  source: Pick<ConfigReference, 'kind' | 'name'>,
  [key, renamed]: [string, string],
): LibraryFault {
  const { kind, name, kubectl, ...pod } = podTemplateOf(app, params);
  const [title, object] = [`${source.kind} ${source.name}`, `${source.kind.toLowerCase()}/${source.name}`];
  return {
    ...pod.inWorkload,
    culprits: [{ kind: source.kind, name: source.name }],
    repairs: [{ kind, name }],
    spoilers: /renamed|CreateContainerConfigError/i,
    breakManifests(manifests) {
      const { data = {} } = manifests.get(source.kind, source.name);
      data[renamed] = data[key] ?? '';
      delete data[key];
    },
    present: lacks(source.kind, source.name),
    symptom: `the containers of ${name} never started`,
    hints: [
      pod.listPods(
        'Are they running, or is something holding them back?',
        /ContainerCreating|Init:|CreateContainerConfigError/,
      ),
      pod.podEvents(
        "The kubelet could not put the container's settings together. That happens before the program runs, so there is no log. The pod's events say what it lacks.",
        /couldn't find key|non-existent \w+ key/,
      ),
      {
        text: `${name} reads the key ${key} of ${title}, and that key was renamed to ${renamed}. A container gets its settings when it starts, so nothing broke until the pods were replaced.`,
        run: `${kubectl} describe ${object} | grep -F ${quote(renamed)}`,
      },
    ],
    fixes: [
      {
        title: 'Give the key its old name again',
        run: lines(pod.patch(object, [{ op: 'move', from: `/data/${renamed}`, path: `/data/${key}` }]), pod.newPods),
        tradeoff:
          'It mends every workload that reads the key. The kubelet would try again by itself, and new pods are faster.',
      },
    ],
    lesson: {
      cause: `The key ${key} of ${title} was renamed to ${renamed}, and ${kind} ${name} still asked for the old name.`,
      blindSpot: `Nothing checks references when a ${source.kind} is edited. The running containers already had the value, so the outage came later, with the next new pod.`,
      prevention: 'Rename a key in steps: add the new one, move its readers to it, and then remove the old one.',
      docs: docsAt('tasks/configure-pod-container/configure-pod-configmap'),
    },
  };
}

export const renamedKey: PortableFault = {
  id: 'renamed-key',
  level: 'intermediate',
  topics: ['configuration'],
  target: 'workload',
  layer: 'pod',
  isAlone: true,
  make(app, params) {
    const healthy = healthyManifests(app);
    const reference = requiredIn(app, healthy.template()).find(({ kind, name, keys: [key = ''] }) => {
      const { data, immutable } = healthy.get(kind, name);
      return data?.[key] !== undefined && !immutable;
    });
    requires(reference, 'a pod that reads one key of a ConfigMap or Secret');
    const [key = ''] = reference.keys;
    const renamed = `${params.draw.pick('prefix', ['app', 'main', 'primary'])}_${key}`;
    return withRestart(renamedKeyFault(app, params, reference, [key, renamed]));
  },
};
