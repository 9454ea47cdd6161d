import type { Scenario, ScenarioParams } from '../../api/scenario.ts';
import type { Artifacts, Image } from '../../cluster/supplies/supply.ts';
import { placeholderLocation, planOf } from './plan.ts';

export const imageNames = ({
  images: { app, toolbox, ingress },
}: Pick<Artifacts, 'images'>): ScenarioParams['images'] => ({
  app: app.name,
  toolbox: toolbox.name,
  ingress: ingress.name,
});

/** The images that the scenario's manifests, hints, fixes and shortcuts name. The probe always needs the app's. */
export function imagesFor(
  artifacts: Pick<Artifacts, 'images'>,
  scenario: Scenario,
  seed: number,
  withToolbox = false,
): Image[] {
  const { app, toolbox, ingress } = artifacts.images;
  const { revisions, faults } = planOf(scenario, seed, { ...placeholderLocation, images: imageNames(artifacts) });
  const text = JSON.stringify([revisions, faults]);
  const isNeeded = (image: Image) => text.includes(image.name) || (withToolbox && image === toolbox);
  return [app, ...[toolbox, ingress].filter(isNeeded)];
}
