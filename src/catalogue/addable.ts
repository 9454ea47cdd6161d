import { noReadyEndpoints } from '../../verifiers/replies.ts';
import type { Fault } from '../api/fault.ts';
import { Manifests } from '../api/manifests.ts';
import { isFailure, shows } from '../api/observation.ts';
import type { ScenarioParams } from '../api/params.ts';
import type { Scenario } from '../api/scenario.ts';
import { FaultDoesNotFit, resolveTarget } from '../api/target.ts';

/** A fault that a facilitator can add to an outage. */
export interface AddableFault {
  /** The fault's id. */
  id: string;
  /** What the facilitator is offered. */
  title: string;
  /** The scenario with this fault among its others. */
  scenario: Scenario;
}

/** The faults of `candidates` that can be added to this scenario while it runs. */
export function addableFaults(scenario: Scenario, params: ScenarioParams, candidates: Scenario[]): AddableFault[] {
  const app = scenario.app(params);
  const faults = scenario.faults.map((make) => make(app, params));
  const manifests = new Manifests(app.manifests, app.target);
  for (const fault of faults) fault.prepareManifests?.(manifests);
  for (const fault of faults) fault.breakManifests?.(manifests);
  // An added fault hides every other, except those that leave the Service without endpoints. Hints follow this order.
  const firstHidden = faults.findIndex((fault) => !leavesNoEndpoints(fault));
  const position = firstHidden < 0 ? faults.length : firstHidden;

  return candidates.flatMap(({ addable, faults: [make] }) => {
    if (!addable || !make || !addable.fits(manifests, resolveTarget(app))) return [];
    const fault = unlessUnfit(() => make(app, params));
    if (!fault || (params.shared && fault.needs?.length)) return [];
    if (!app.checks.some(({ id }) => isFailure(fault.symptoms[id]))) return [];
    if (faults.some(({ id }) => id === fault.id || addable.conflictsWith?.includes(id))) return [];
    return {
      id: fault.id,
      title: addable.title,
      scenario: { ...scenario, faults: scenario.faults.toSpliced(position, 0, make) },
    };
  });
}

const leavesNoEndpoints = ({ symptoms }: Fault): boolean => shows(symptoms.endpoints, noReadyEndpoints);

function unlessUnfit(make: () => Fault): Fault | undefined {
  try {
    return make();
  } catch (error) {
    if (error instanceof FaultDoesNotFit || (error as Error).cause instanceof FaultDoesNotFit) return undefined;
    throw error;
  }
}
