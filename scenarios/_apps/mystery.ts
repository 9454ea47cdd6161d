import { type App, type Background, dnsName, type ScenarioParams, sampleProgram, steady } from 'faultdrill';
import { background } from '../_shared/background.ts';
import { usePassword } from '../_shared/credentials.ts';
import { runningJob } from '../_shared/objects/neighbours.ts';
import { useSettingsRole } from '../_shared/objects/settings.ts';
import { useIngressPolicies } from '../_shared/policies.ts';
import { requireClient } from '../_shared/requirements.ts';
import { shop } from './shop.ts';
import { editApp } from './variants.ts';

/** The app of every mystery. It has every check that a fault could add, so the list of checks reveals nothing. */
export function mysteryShop(params: ScenarioParams): App {
  const app = shop(params);
  const { name } = app.target;
  const checked = { ...app, checks: [...app.checks, dnsName(name), steady({ service: name, app: name }, 7)] };
  // A rolling update would keep the pods with an earlier fault running while a later fault blocks the new pods.
  return editApp(checked, (manifests) => {
    manifests.get('Deployment').spec.strategy = { type: 'Recreate' };
  });
}

/** In a mystery the app also uses its Secrets, its Role, an init container and more labels, beside a running Job. */
export function mysteryBackground(app: App, params: ScenarioParams): Background {
  const { name } = app.target;
  return {
    prepareManifests(manifests) {
      background(app, params).prepareManifests?.(manifests);
      manifests.addMissing(runningJob(app, params));
      usePassword(manifests, app, params, [name, requireClient(app).name]);
      useSettingsRole(manifests, app, params);
      const { metadata, spec } = manifests.template();
      const step = params.draw.pick('step', ['check-schema', 'warm-up', 'prepare']);
      spec.initContainers ??= [sampleProgram.container(params, step, 'setup')];
      Object.assign(metadata?.labels ?? {}, { component: name, 'part-of': name });
      manifests.get('Service').spec.selector = { component: name };
    },
  };
}

/** The faults of the pools after v1 also use NetworkPolicies. */
export function laterMysteryBackground(app: App, params: ScenarioParams): Background {
  return {
    prepareManifests(manifests) {
      mysteryBackground(app, params).prepareManifests?.(manifests);
      if (!params.shared) useIngressPolicies(manifests, app);
    },
  };
}
