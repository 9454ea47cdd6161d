// The ways in which the target gets its settings. A fault and the background use the same names for them.
import { type App, type KubeObject, type Manifests, readManifests, type ScenarioParams } from 'faultdrill';

export const configNameOf = ({ target }: App): string => `${target.name}-config`;

/** Gives the target a ConfigMap of variables. They have the sample program's default values. */
export function useConfigMap(manifests: Manifests, app: App): void {
  const name = configNameOf(app);
  const data = { BIND_ADDRESS: '::', IPV6_ONLY: 'false', LOG_LEVEL: 'info' };
  manifests.addMissing({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels: { team: app.team } }, data });
  manifests.container().envFrom = [{ configMapRef: { name } }];
}

/** A ConfigMap of settings, and a ServiceAccount that may read it. */
export const settingsRole = ({ target: { name }, team }: App, { namespace }: ScenarioParams): KubeObject[] =>
  readManifests(new URL('rbac.yaml', import.meta.url), { name, namespace, team });

/** Makes the target read those settings from the API server. */
export function useSettingsRole(manifests: Manifests, app: App, params: ScenarioParams): void {
  const { name } = app.target;
  manifests.addMissing(...settingsRole(app, params));
  Object.assign(manifests.template().spec, { serviceAccountName: name, automountServiceAccountToken: true });
  manifests.setEnv({ SETTINGS_CONFIGMAP: `${name}-settings` });
}
