import { commandsFor, type FaultMaker, livePods } from 'faultdrill';
import { renamedKeyFault } from '../_faults/references.ts';
import { configKeyOf } from '../_shared/config-key.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  const { patch, patchContainer } = commandsFor(params, app);
  const { variable, value, configMap, key, prepareManifests, stillConfigured } = configKeyOf(app, params);
  const camelCase = key.replace(/-(.)/, (_dash, letter: string) => letter.toUpperCase());
  const renamed = params.draw.pick('new key', [key.replace('-', '_'), camelCase, key.replace('-', '.')]);
  const setReference = (change: object) =>
    patchContainer({ env: [{ name: variable, valueFrom: { configMapKeyRef: change } }] });
  const base = renamedKeyFault(app, params, { kind: 'ConfigMap', name: configMap }, [key, renamed]);

  return {
    ...base,
    id: 'missing-config-key',
    prepareManifests,
    // The kubelet tries again by itself, every few seconds.
    async pending(context) {
      const isWaiting = JSON.stringify((await livePods(context)).map(({ status }) => status)).includes(
        'CreateContainerConfigError',
      );
      return isWaiting && !(await base.present(context))
        ? { what: 'the kubelet has not tried to start the containers again yet' }
        : undefined;
    },
    checks: [stillConfigured],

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
      stillBroken('mark the key as optional', setReference({ optional: true }), 'endpoints'),
      workaround(
        'write the value into the pod template',
        patchContainer({ env: [{ name: variable, value, valueFrom: null }] }),
        'configured',
      ),
    ],
  };
};
