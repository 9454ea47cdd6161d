// The bookshop as a Helm chart and as a kustomization. Both are written from its objects, so they cannot drift apart.
import {
  type App,
  type KubeObject,
  type Labels,
  lines,
  type Packaging,
  quote,
  type ScenarioParams,
  templateOf,
  toYaml,
} from 'faultdrill';

const fileOf = ({ kind, metadata }: KubeObject): string => `${metadata.name}-${kind.toLowerCase()}.yaml`;
const isApi = ({ kind, metadata }: KubeObject): boolean => kind === 'Deployment' && metadata.name === 'api';
const envOf = (object: KubeObject) => templateOf(object).spec.containers[0]?.env ?? [];

/** The API's variables that differ between environments, with their place in the values and their development value. */
export const apiSettings = {
  PGHOST: { section: 'database', key: 'host', development: 'localhost' },
  PGDATABASE: { section: 'database', key: 'name', development: 'bookshop_dev' },
  REDIS_URL: { section: 'cache', key: 'url', development: 'redis://localhost:6379' },
};
export type ApiSetting = keyof typeof apiSettings;
const settingNames = Object.keys(apiSettings) as [ApiSetting, ...ApiSetting[]];

export const drawSetting = ({ draw }: ScenarioParams): ApiSetting => draw.pick('setting', settingNames);

/** The files for these objects, in which each of the API's settings is replaced by what `valueFor` gives. */
function filesIn(folder: string, objects: KubeObject[], valueFor: (name: ApiSetting) => string): Labels {
  const entries = structuredClone(objects).map((object) => {
    for (const variable of isApi(object) ? envOf(object) : [])
      if (variable.name in apiSettings) variable.value = valueFor(variable.name as ApiSetting);
    return [`${folder}/${fileOf(object)}`, toYaml(object)];
  });
  return Object.fromEntries(entries);
}

const deployedValue = (objects: KubeObject[], name: string): string =>
  objects
    .filter(isApi)
    .flatMap(envOf)
    .find((variable) => variable.name === name)?.value ?? '';

export function valuesFile(valueFor: (name: ApiSetting) => string): string {
  const api: Record<string, Labels> = {};
  for (const name of settingNames) {
    const { section, key } = apiSettings[name];
    api[section] = { ...api[section], [key]: valueFor(name) };
  }
  return toYaml({ api });
}

export function chart({ namespace }: ScenarioParams): Packaging {
  const release = `bookshop ./chart --namespace ${namespace} --values production.yaml`;
  const placeholder = (name: ApiSetting) => `{{ .Values.api.${apiSettings[name].section}.${apiSettings[name].key} }}`;
  return {
    tool: 'helm',
    deploy: `helm upgrade --install ${release}`,
    render: `helm template ${release}`,
    files: (objects) => ({
      'chart/Chart.yaml': toYaml({ apiVersion: 'v2', name: 'bookshop', version: '1.0.0' }),
      'chart/values.yaml': `# The defaults are for a developer's own machine.\n${valuesFile((name) => apiSettings[name].development)}`,
      'production.yaml': valuesFile((name) => deployedValue(objects, name)),
      ...filesIn('chart/templates', objects, placeholder),
    }),
  };
}

/** A patch that sets one variable of the API, as an entry of a kustomization's `patches`. */
export function envPatch(name: string, value: string, target: object = { kind: 'Deployment', name: 'api' }): object {
  const spec = { template: { spec: { containers: [{ name: 'api', env: [{ name, value }] }] } } };
  return { target, patch: toYaml({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'api' }, spec }) };
}

const kustomizationFile = (fields: object): string =>
  toYaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', ...fields });

export const overlayFile = (namespace: string, patches?: object[]): string =>
  kustomizationFile({ namespace, resources: ['../../base'], patches });

/** Only `setting` differs between the base and production. */
export function kustomization({ namespace }: ScenarioParams, setting: ApiSetting): Packaging {
  return {
    tool: 'kustomize',
    deploy: 'kubectl apply -k overlays/production',
    render: 'kubectl kustomize overlays/production',
    files: (objects) => ({
      ...filesIn('base', objects, (name) =>
        name === setting ? apiSettings[name].development : deployedValue(objects, name),
      ),
      'base/kustomization.yaml': kustomizationFile({ resources: objects.map(fileOf) }),
      'overlays/development/kustomization.yaml': overlayFile('development'),
      'overlays/production/kustomization.yaml': overlayFile(namespace, [
        envPatch(setting, deployedValue(objects, setting)),
      ]),
    }),
  };
}

/** Commands that edit a file of the repository with a sed script, commit it and deploy. */
export const commitAndDeploy = (
  app: App,
  { workspace }: ScenarioParams,
  file: string,
  edit: string,
  message: string,
): string =>
  lines(
    `cd ${quote(workspace)}`,
    `sed -i.bak ${quote(edit)} ${file}`,
    `git commit -am ${quote(message)}`,
    app.packaging?.deploy ?? '',
  );
