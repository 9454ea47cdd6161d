import {
  type App,
  type Container,
  commandsFor,
  type DrillContext,
  type Fault,
  imageOf,
  liveEnvironment,
  type Manifests,
  requires,
  type ScenarioParams,
} from 'faultdrill';
import { healthyManifests } from '../../_shared/requirements.ts';
import { apiSettings, drawSetting } from './packaging.ts';

export function requireApi(app: App, params: ScenarioParams): void {
  requires(healthyManifests(app).container().image === imageOf(params, 'api'), "the bookshop's API as the target");
}

/** One variable of the API that has its value from development, so that requests fail while the pods are Ready. */
export function wrongSetting(app: App, params: ScenarioParams) {
  requireApi(app, params);
  const name = drawSetting(params);
  const variableIn = (container?: Container) => container?.env?.find((each) => each.name === name);
  const [right = '', wrong] = [variableIn(healthyManifests(app).container())?.value, apiSettings[name].development];
  return {
    name,
    right,
    wrong,
    /** The command that corrects the Deployment. */
    correction: commandsFor(params, app).setEnv(`${name}=${right}`),
    put: (manifests: Manifests) => void Object.assign(variableIn(manifests.container()) ?? {}, { value: wrong }),
    isInTemplate: async (context: DrillContext) => (await liveEnvironment(context))[name] === wrong,
    /** A command that prints the value which each pod has. */
    inPods: `${params.kubectl} get pods -l app=api -o custom-columns='POD:.metadata.name,${name}:.spec.containers[0].env[?(@.name=="${name}")].value'`,
  };
}

/** Both stores work, and the API cannot use one of them. */
export const apiFails: Fault['symptoms'] = { 'node-port': ['HTTP 500'], row: 'passes', key: 'passes' };
