import { type App, dnsName, type ScenarioParams, steady } from 'faultdrill';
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
