import { commandsFor, type DrillContext, type FaultMaker, liveContainer, livePods, resolveTarget } from 'faultdrill';
import { configKeyOf } from '../_shared/config-key.ts';
import { docsAt } from '../_shared/docs.ts';
import { podList, podWarnings } from '../_shared/hints.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, patch, patchContainer } = commandsFor(params, app);
  const { variable, value, configMap, key, prepareManifests, stillConfigured } = configKeyOf(app, params);
  const camelCase = key.replace(/-(.)/, (_dash, letter: string) => letter.toUpperCase());
  const renamed = params.draw.pick('new key', [key.replace('-', '_'), camelCase, key.replace('-', '.')]);
  const setReference = (change: object) =>
    patchContainer({ env: [{ name: variable, valueFrom: { configMapKeyRef: change } }] });

  async function present(context: DrillContext): Promise<boolean> {
    const ref = (await liveContainer(context))?.env?.find((each) => each.name === variable)?.valueFrom?.configMapKeyRef;
    return ref !== undefined && (await context.kube.get('ConfigMap', ref.name))?.data?.[ref.key] === undefined;
  }

  return {
    id: 'missing-config-key',
    hop: 'pod',
    culprits: [{ kind: 'ConfigMap', name: configMap }],
    repairs: [{ kind, name }],
    spoilers: /renamed|CreateContainerConfigError/i,

    prepareManifests,
    breakManifests(manifests) {
      const { data = {} } = manifests.get('ConfigMap', configMap);
      delete data[key];
      data[renamed] = value;
    },
    present,
    // The kubelet tries again by itself, every few seconds.
    async pending(context) {
      const isWaiting = JSON.stringify((await livePods(context)).map(({ status }) => status)).includes(
        'CreateContainerConfigError',
      );
      return isWaiting && !(await present(context))
        ? { what: 'the kubelet has not tried to start the containers again yet' }
        : undefined;
    },
    checks: [stillConfigured],
    symptom: 'the containers were never created',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The ${name} Service has no ready pod. The STATUS column of its pods says which step of starting a container failed.`,
        ...podList(app, params, /CreateContainerConfigError/),
      },
      {
        text: "CreateContainerConfigError means that the kubelet could not put the container's settings together. That happens before the program runs, so there is no log. Read the pod's events.",
        ...podWarnings(app, params, /couldn't find key/),
      },
      {
        text: `The variable ${variable} comes from the key ${key} of a ConfigMap, and that key was renamed to ${renamed}. Variables are read only when a container starts, so nothing broke until the pods were replaced.`,
        run: `${kubectl} describe configmap ${configMap}`,
        shows: new RegExp(renamed),
      },
    ],

    fixes: [
      {
        title: "Use the key's new name in the pod template",
        run: setReference({ key: renamed }),
        tradeoff: 'It finishes the change that someone began. Look for other workloads that use the old name.',
      },
      {
        title: 'Put the old key back beside the new one',
        run: patch(`configmap/${configMap}`, { data: { [key]: value } }),
        tradeoff: 'It mends every reader at once, with no rollout. Until one key is removed, the two can drift apart.',
      },
    ],
    shortcuts: [
      {
        title: 'mark the key as optional',
        run: setReference({ optional: true }),
        verdict: 'broken',
        caughtBy: 'endpoints',
      },
      {
        title: 'write the value into the pod template',
        run: patchContainer({ env: [{ name: variable, value, valueFrom: null }] }),
        verdict: 'workaround',
        caughtBy: 'configured',
      },
    ],

    lesson: {
      cause: `The key ${key} in ConfigMap ${configMap} was renamed to ${renamed}, and the pod template still asked for the old name.`,
      blindSpot:
        'Nothing checks references when a ConfigMap is edited. The running containers already had their variables, so the outage came later, with the next new pod.',
      prevention:
        'Rename a key in steps: add the new one, move the readers to it, and then remove the old one. Restart a pod after each change to its ConfigMap.',
      docs: docsAt('tasks/configure-pod-container/configure-pod-configmap'),
    },
  };
};
