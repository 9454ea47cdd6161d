import { Graph } from '../model/graph.ts';
import type { Manifest } from '../model/manifest.ts';
import { templateIn } from '../model/workload.ts';

const hasPods = (part: Manifest[]): boolean => part.some(templateIn);
const isWhole = (part: Manifest[]): boolean => hasPods(part) && part.some(({ kind }) => kind === 'Service');

/**
 * Each part is the content of a folder. Teams split one app by kind or by component, so parts are joined unless they
 * cannot be deployed together. What has no pods, such as a folder of policies, is then linted with each app.
 */
export function groupIntoApps(given: Manifest[][]): Manifest[][] {
  const parts = given.filter((part) => part.length > 0);
  if (parts.length < 2) return parts;
  if (!shareAnObject(parts) && !selectEachOthersPods(parts.filter(isWhole))) return [parts.flat()];
  const [whole, others] = [parts.filter(isWhole), parts.filter((part) => !isWhole(part))];
  const rest = others.flat();
  if (whole.length === 0 || shareAnObject(others)) return parts;
  if (hasPods(rest)) return [...whole, rest];
  const apps = whole.map((part) => (shareAnObject([part, rest]) ? part : [...part, ...rest]));
  return apps.some((app) => !whole.includes(app)) ? apps : [...apps, rest];
}

function shareAnObject(parts: Manifest[][]): boolean {
  const owners = new Map<string, Manifest[]>();
  return parts.some((part) =>
    part.some(({ kind, namespace = '', name }) => {
      if (kind === 'Namespace' || name === '') return false;
      const id = `${kind} ${namespace} ${name}`;
      const owner = owners.get(id) ?? part;
      owners.set(id, owner);
      return owner !== part;
    }),
  );
}

/** Objects that name their namespace are deployed side by side, so their selectors do reach each other. */
function selectEachOthersPods(parts: Manifest[][]): boolean {
  if (parts.length < 2) return false;
  const owners = new Map(parts.flatMap((part) => part.map((manifest) => [manifest, part])));
  const graph = new Graph(parts.flat());
  return graph.ofKind('Service', 'NetworkPolicy').some((from) => {
    const selected = from.kind === 'Service' ? graph.selectedByService(from) : graph.selectedByPolicy(from);
    return selected.some(
      ({ manifest }) => owners.get(manifest) !== owners.get(from) && !(from.namespace && manifest.namespace),
    );
  });
}
