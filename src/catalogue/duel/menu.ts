import { portableFaults } from '../../../scenarios/_faults/all.ts';
import type { PortableFault } from '../../../scenarios/_faults/portable.ts';
import type { App } from '../../api/app.ts';
import type { FaultMaker } from '../../api/fault.ts';
import { ownedBy } from '../../api/manifests.ts';
import type { ScenarioParams } from '../../api/params.ts';
import { FaultDoesNotFit } from '../../api/target.ts';
import { servicesIn } from '../adopted/objects.ts';
import { makerOf } from '../adopted/scenarios.ts';
import { targetsOf } from '../adopted/targets.ts';

/** One of our faults, on one part of an app. */
export interface MenuFault {
  /** Such as `selector-typo-catalog`. */
  id: string;
  make: FaultMaker;
}

/** In a team's namespace, another policy lets the same traffic in, and players cannot edit a quota or see a node. */
const fitsNamespace = ({ id, topics }: PortableFault): boolean =>
  !topics.includes('network-policy') && !['full-quota', 'cpu-request'].includes(id);

/** Each portable fault on each of the team's workloads and Services that it fits. */
export function portableMenu(app: App, params: ScenarioParams): MenuFault[] {
  const objects = app.manifests.filter(ownedBy(app));
  const ports = servicesIn(objects).flatMap((service) =>
    (service.spec.ports ?? []).map((port) => ({ id: '', service, port, requests: [] })),
  );
  const fits = ({ make }: MenuFault) => {
    try {
      return Boolean(make(app, params));
    } catch (error) {
      if (error instanceof FaultDoesNotFit) return false;
      throw error;
    }
  };
  return portableFaults
    .filter((fault) => !params.shared || fitsNamespace(fault))
    .flatMap((fault) =>
      targetsOf({ objects, ports }, fault.target).map((target) => {
        const id = `${fault.id}-${target.label}`;
        return { id, make: makerOf({ ...target, namespace: params.namespace, id, fault, failing: [] }) };
      }),
    )
    .filter(fits)
    .sort((a, b) => a.id.localeCompare(b.id));
}
