import { noEndpoints } from '../../scenarios/_shared/helpers.ts';
import type { AddableFault, FaultMaker, Scenario, ScenarioParams } from '../api/index.ts';
import { Manifests } from '../api/index.ts';
import { droppedPackets, missingNamedPort, selectorMismatch } from './faults.ts';

/** The faults that can be added to this scenario while it runs. None of them needs a new pod. */
export function addableFaults(scenario: Scenario, params: ScenarioParams): AddableFault[] {
  const app = scenario.app(params);
  const faults = scenario.faults.map((make) => make(app, params));
  const manifests = new Manifests(app.manifests, app.target);
  for (const fault of faults) fault.prepareManifests?.(manifests);
  for (const fault of faults) fault.breakManifests?.(manifests);
  const { selector, clusterIP } = manifests.get('Service').spec;
  const { targetPort, protocol } = manifests.servicePort();
  const has = (...ids: string[]) => faults.some(({ id }) => ids.includes(id));

  const selectsByName = JSON.stringify(selector) === JSON.stringify({ app: app.target.name });
  const candidates: [string, FaultMaker, boolean][] = [
    ["Change the Service's selector", selectorMismatch, selectsByName && !has('selector-too-wide', 'dropped-labels')],
    [
      'Send the Service to a port name that does not exist',
      missingNamedPort,
      targetPort === 'http' && clusterIP !== 'None' && app.target.kind === 'Deployment',
    ],
    [
      "Drop the app's packets on the node",
      droppedPackets,
      !params.shared && Boolean(app.target.client) && protocol !== 'UDP' && !has('dropped-packets', 'hidden-port'),
    ],
  ];
  // Each hides every fault but those that already leave the Service with no endpoints, and hints go by this order.
  const hidden = faults.findIndex(({ symptoms }) => symptoms.endpoints !== noEndpoints.endpoints);
  return candidates
    .filter(([, , fits]) => fits)
    .map(([title, make]) => ({
      id: make(app, params).id,
      title,
      scenario: { ...scenario, faults: scenario.faults.toSpliced(hidden < 0 ? faults.length : hidden, 0, make) },
    }));
}
