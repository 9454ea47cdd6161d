import {
  type Controller,
  commandsFor,
  type FaultMaker,
  isReady,
  type Labels,
  lines,
  livePods,
  liveWorkload,
  requires,
  resolveTarget,
  unfinished,
} from 'faultdrill';
import { configKeyOf } from '../_shared/config-key.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const oldValues: Labels = { PGHOST: 'old-postgres', PGDATABASE: 'bookshop_old', REDIS_URL: 'redis://old-redis:6379' };

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload, pods, patch, patchContainer, restart } = commandsFor(params, app);
  const { variable, value, configMap, key, prepareManifests, stillConfigured } = configKeyOf(app, params);
  const old = oldValues[variable];
  requires(old, "the bookshop's API as the target");

  return {
    id: 'config-not-reloaded',
    hop: 'process',
    culprits: [{ kind: 'Pod', name: `${name}-*` }],
    repairs: [{ kind, name }],
    spoilers: /restart|environment|started before/i,

    prepareManifests,
    // The pods start with the old value, and then the ConfigMap gets the right one back.
    beforeWorkloads: ({ kube }) => kube.patch('ConfigMap', configMap, { data: { [key]: old } }),
    inject: ({ kube }) => kube.patch('ConfigMap', configMap, { data: { [key]: value } }),
    async present(context) {
      const running = (await livePods(context)).filter(isReady);
      const values = running.map(({ metadata }) =>
        context.sh(`${kubectl} exec ${metadata.name} -- printenv ${variable} || true`),
      );
      // While a rollout replaces these pods, `verify` must wait for it.
      const current = (await liveWorkload(context)) as Controller | undefined;
      return (
        (await Promise.all(values)).some((printed) => printed.trim() === old) &&
        current !== undefined &&
        !unfinished(current)
      );
    },
    checks: [stillConfigured],
    symptom: 'the API used an address that no longer exists',
    symptoms: { 'node-port': ['HTTP 500', 'timed out'], row: 'passes', key: 'passes' },
    fixedBy: ['restart'],

    hints: [
      {
        text: 'PostgreSQL and Redis both work when they are asked directly, but the API fails. Its log says what it tries to reach.',
        run: `${kubectl} logs ${pods} --tail 3`,
        shows: /old|timeout/,
      },
      {
        text: 'The ConfigMap does not have the value that the API uses. Ask a running container what it believes.',
        run: lines(
          `${kubectl} get configmap ${configMap} -o jsonpath='{.data}{"\\n"}'`,
          `${kubectl} exec ${workload} -- printenv ${variable}`,
        ),
        shows: new RegExp(old),
      },
      {
        text: `The pods were started before the ConfigMap was corrected. A container's environment is fixed when it starts, and editing a ConfigMap starts no rollout. So ${variable} still has its old value.`,
      },
    ],

    fixes: [
      {
        title: 'Restart the Deployment',
        run: restart(),
        tradeoff: 'It replaces the pods one after another. Someone must remember it after every edit.',
      },
      {
        title: 'Put a checksum of the settings into the pod template',
        run: lines(
          `sum=$(${kubectl} get configmap ${configMap} -o jsonpath='{.data}' | cksum | cut -d' ' -f1)`,
          patch(workload, {
            spec: { template: { metadata: { annotations: { 'checksum/settings': 'SUM' } } } },
          }).replace('SUM', `'$sum'`),
        ),
        tradeoff: 'If the deploy tool writes the checksum, every later edit starts a rollout by itself.',
      },
    ],
    shortcuts: [
      workaround(
        'write the value into the pod template',
        patchContainer({ env: [{ name: variable, value, valueFrom: null }] }),
        'configured',
      ),
      stillBroken(
        'replace only one pod',
        `${kubectl} delete $(${kubectl} get pods ${pods} -o name | head -n 1)`,
        'endpoints',
      ),
    ],

    lesson: {
      cause: `${variable} was corrected in ConfigMap ${configMap}, but the pods had started before that. Their environment still had ${old}.`,
      blindSpot:
        'Every object was correct, and `kubectl describe` shows only where a variable comes from. The wrong value existed only inside the running processes.',
      prevention:
        "Tie the pods to their settings: put a checksum into the pod template, or give each version of the ConfigMap a new name, as kustomize's generator does.",
      docs: docsAt('tutorials/configuration/updating-configuration-via-a-configmap'),
    },
  };
};
