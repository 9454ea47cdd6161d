import {
  type App,
  guard,
  type Labels,
  liveContainer,
  type Manifests,
  requires,
  type ScenarioParams,
  type Verifier,
} from 'faultdrill';
import { settingsRole } from './objects/settings.ts';
import { healthyManifests } from './requirements.ts';

/** One of the target's variables, moved from its pod template into its ConfigMap of settings. */
export interface ConfigKey {
  variable: string;
  value: string;
  configMap: string;
  key: string;
  prepareManifests(manifests: Manifests): void;
  /** A guard that the variable still comes from a ConfigMap. Its id is `configured`. */
  stillConfigured: Verifier;
}

/** The seed chooses among the variables that the target cannot work without. */
export function configKeyOf(app: App, params: ScenarioParams): ConfigKey {
  const { name } = app.target;
  const env = healthyManifests(app).container().env ?? [];
  const among = (names: string[]) => env.filter((each) => names.includes(each.name) && each.value);
  const preferred = among(['PGHOST', 'PGDATABASE', 'REDIS_URL']);
  const [first, ...others] = preferred.length > 0 ? preferred : among(['APP_NAME']);
  requires(first, 'a target that gets PGHOST, PGDATABASE, REDIS_URL or APP_NAME from its pod template');
  const { name: variable, value = '' } = params.draw.pick('variable', [first, ...others]);
  const keys: Labels = {
    PGHOST: 'database-host',
    PGDATABASE: 'database-name',
    REDIS_URL: 'cache-url',
    APP_NAME: 'app-name',
  };
  const [configMap, key = ''] = [`${name}-settings`, keys[variable]];
  return {
    variable,
    value,
    configMap,
    key,
    prepareManifests(manifests) {
      manifests.addMissing(...settingsRole(app, params));
      Object.assign(manifests.get('ConfigMap', configMap).data ?? {}, { [key]: value });
      manifests.setEnv({ [variable]: undefined });
      manifests.container().env?.push({ name: variable, valueFrom: { configMapKeyRef: { name: configMap, key } } });
    },
    stillConfigured: guard(
      'configured',
      'Each setting is still kept in one place',
      async (context) => {
        const found = (await liveContainer(context))?.env?.findLast((each) => each.name === variable);
        return (
          found?.value !== undefined &&
          `${variable} is now written into the pod template, so a change to ConfigMap ${configMap} would have no effect.`
        );
      },
      { mitigation: true },
    ),
  };
}
