import type { Scenario } from '../../api/scenario.ts';
import type { WantedImages } from '../../environment/environment.ts';
import { placeholderLocation, previewPlan } from './plan.ts';

/**
 * The images that the scenario's manifests, hints, fixes and shortcuts name. The probe always needs the app's.
 * `withToolbox` adds the toolbox, for code and terminals that may use it without naming it in the plan.
 */
export function imagesFor(scenario: Scenario, seed: number, withToolbox = false): WantedImages {
  const { revisions, faults } = previewPlan(scenario, seed);
  const text = JSON.stringify([revisions, faults]);
  const isNamed = (role: 'toolbox' | 'ingress') => text.includes(placeholderLocation.images[role]);
  const optional = (['toolbox', 'ingress'] as const).filter(
    (role) => isNamed(role) || (withToolbox && role === 'toolbox'),
  );
  return { roles: ['app', ...optional], own: scenario.images ?? [] };
}
