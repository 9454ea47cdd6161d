import type { Image, Stock } from '../cluster/supply.ts';
import type { Scenario, Setting } from '../kit/scenario.ts';
import { nowhere, planOf } from './plan.ts';

export const imageNames = ({ images: { app, toolbox, ingress } }: Pick<Stock, 'images'>): Setting['images'] => ({
  app: app.name,
  toolbox: toolbox.name,
  ingress: ingress.name,
});

/** The images that the scenario's manifests, hints, fixes and shortcuts name. The probe always needs the app's. */
export function imagesFor(
  stock: Pick<Stock, 'images'>,
  scenario: Scenario,
  seed: number,
  withToolbox = false,
): Image[] {
  const { app, toolbox, ingress } = stock.images;
  const { revisions, faults } = planOf(scenario, seed, { ...nowhere, images: imageNames(stock) });
  const text = JSON.stringify([revisions, faults]);
  const isNeeded = (image: Image) => text.includes(image.name) || (withToolbox && image === toolbox);
  return [app, ...[toolbox, ingress].filter(isNeeded)];
}
