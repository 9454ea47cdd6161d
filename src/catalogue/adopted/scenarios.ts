// Turns a portable fault and a part of an adopted app into a scenario.
import { portableFaults } from '../../../scenarios/_faults/all.ts';
import type { PortableFault } from '../../../scenarios/_faults/portable.ts';
import type { App } from '../../api/app.ts';
import type { FaultMaker } from '../../api/fault.ts';
import { Manifests } from '../../api/manifests.ts';
import { contextIn, objectsIn, paramsIn } from '../../api/namespaces.ts';
import type { Scenario } from '../../api/scenario.ts';
import { FaultDoesNotFit, findWorkload } from '../../api/target.ts';
import { levels } from '../../api/tracks.ts';
import { paramsOf, placeholderLocation } from '../../drill/plan/plan.ts';
import type { KubeObject, Ref } from '../../kube/objects.ts';
import { digest } from '../../util/digest.ts';
import { capitalized } from '../../util/text.ts';
import { appOf } from './app.ts';
import type { AdoptedApp } from './folder.ts';
import { type AdoptedTarget, targetsOf } from './targets.ts';

/** One fault on one target. */
export interface Placement extends AdoptedTarget {
  id: string;
  fault: PortableFault;
  /** The ids of the checks that it fails. The list is empty until it has been tried. */
  failing: string[];
}

const longestId = 63;

function idOf(app: string, fault: string, label: string): string {
  const id = `${app}-${fault}-${label}`;
  return id.length <= longestId ? id : `${id.slice(0, longestId - 5)}-${digest(id).slice(0, 4)}`;
}

/** Every fault on every target of its type, whether or not it fits. */
export function placementsOf(app: AdoptedApp): Placement[] {
  const targets = {
    workload: targetsOf(app, 'workload'),
    service: targetsOf(app, 'service'),
    port: targetsOf(app, 'port'),
  };
  return portableFaults.flatMap((fault) =>
    targets[fault.target].map((target) => ({
      ...target,
      id: idOf(app.name, fault.id, target.label),
      fault,
      failing: [],
    })),
  );
}

/** Those that `adopt` has kept, as far as the app still has their targets and checks, and they still fit. */
export function keptPlacements(app: AdoptedApp): Placement[] {
  const failingBy = new Map(app.results.map(({ fault, target, failing }) => [`${fault} ${target}`, failing]));
  return placementsOf(app).flatMap((placement) => {
    const failing = failingBy
      .get(`${placement.fault.id} ${placement.path}`)
      ?.filter((id) => app.ports.some((port) => port.id === id));
    return failing?.length && !whyUnfit(app, placement) ? { ...placement, failing } : [];
  });
}

export function whyUnfit(app: AdoptedApp, placement: Placement): string | undefined {
  const scenario = scenarioOf(app, placement);
  const params = paramsOf(scenario, 0, placeholderLocation);
  try {
    return void makerOf(placement)(scenario.app(params), params);
  } catch (error) {
    if (error instanceof FaultDoesNotFit) return `${capitalized(error.message)}.`;
    throw error;
  }
}

/** The fault sees only its own namespace, and its own target, whatever the drill's are. */
export function makerOf({ id, fault: portable, namespace, target, failing }: Placement): FaultMaker {
  return (whole, params) => {
    const app: App = { ...whole, target, manifests: objectsIn(whole.manifests, namespace) };
    const fault = portable.make(app, paramsIn(params, namespace));
    const placed = (ref: Ref): Ref => (ref.kind === 'Node' ? ref : { namespace, ...ref });
    // The objects of an app either all name their namespace, or leave it to the drill.
    const written = findWorkload(app.manifests, target, target.name)?.metadata.namespace;
    const isHere = ({ metadata }: KubeObject) => metadata.namespace === written;
    const inNamespace = (object: KubeObject) =>
      written ? { ...object, metadata: { ...object.metadata, namespace } } : object;
    return {
      ...fault,
      id,
      culprits: fault.culprits.map(placed),
      repairs: fault.repairs?.map(placed),
      // What the other checks say may depend on timing, such as on connections that a caller still has open.
      symptoms: Object.fromEntries(failing.slice(0, 1).map((check) => [check, 'fails'])),
      // The checks say nothing but the app's own names and answers, and those may be any word.
      spoilers: /(?!)/,
      breakManifests(manifests) {
        const view = new Manifests(manifests.objects.filter(isHere), target);
        fault.breakManifests?.(view);
        manifests.add(...view.objects.map(inNamespace));
      },
      present: (context) => fault.present({ ...contextIn(context, namespace), app }),
    };
  };
}

/** What all scenarios of an app have in common. */
export function commonParts(app: AdoptedApp, { namespace, target }: Pick<AdoptedTarget, 'namespace' | 'target'>) {
  return { namespace, images: app.images, app: (params) => appOf(app, target, params) } satisfies Partial<Scenario>;
}

export function scenarioOf(app: AdoptedApp, placement: Placement, number = 1): Scenario {
  const { id, fault, failing } = placement;
  const down = app.ports.find((port) => port.id === failing[0])?.service.metadata.name ?? app.name;
  return {
    ...commonParts(app, placement),
    id,
    title: `${app.name}: ${down} is failing, drill ${number}`,
    level: fault.level,
    minutes: 10 + 5 * levels.indexOf(fault.level),
    topics: fault.topics,
    story: (params) =>
      `PAGE: Requests to ${down} have been failing for ${params.draw.number('minutes', 10, 4, 25)} minutes. Until then, all of ${app.name} worked. Nobody has said that they changed anything.`,
    faults: [makerOf(placement)],
  };
}
