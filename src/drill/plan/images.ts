import { programs } from '../../api/params.ts';
import type { ImageRole } from '../../cluster/tools.ts';
import type { WantedImages } from '../../environment/environment.ts';
import { type Plan, placeholderImage } from './plan.ts';

/**
 * The images that a preview's manifests, hints, fixes and shortcuts name. The probe always needs the app's.
 * `withToolbox` adds the toolbox, for code and terminals that may use it without naming it in the plan.
 */
export function imagesFor({ scenario, revisions, faults }: Plan, withToolbox = false): WantedImages {
  const text = JSON.stringify([revisions, faults]);
  const isNamed = (role: ImageRole) =>
    text.includes(placeholderImage(role)) || scenario.programs?.some((each) => each === role);
  const optional = (['toolbox', 'ingress', ...programs] as const).filter(
    (role) => isNamed(role) || (withToolbox && role === 'toolbox'),
  );
  return { roles: ['app', ...optional], own: scenario.images ?? [] };
}
