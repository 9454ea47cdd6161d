// Finds the first look that showed a fault's field to the player.
import { type Activity, targets } from '../drill/store/activity.ts';
import type { BrokenField, FaultRecord } from '../drill/store/events.ts';
import type { Ref } from '../kube/objects.ts';

/** `activities` are in order of time. A look after `fixedAt` shows only the fix. */
export function firstLook(activities: Activity[], fault: FaultRecord, namespace: string, fixedAt?: string) {
  const { culprits, fields } = fault;
  return activities.find((look, index) => {
    if (look.effect !== 'look') return false;
    if (look.subresource || look.verb === 'watch' || (fixedAt && Date.parse(look.at) > Date.parse(fixedAt)))
      return false;
    const paths = culprits.flatMap((culprit) => pathsRead(look, culprit, fields, namespace));
    if (paths.length === 0) return false;
    const command = activities
      .slice(index + 1, index + 12)
      .filter(({ at }) => Date.parse(at) - Date.parse(look.at) < commandMs);
    return paths.some((path) => shows(look, command, path));
  });
}

/** The requests of one kubectl command follow each other within this time. */
const commandMs = 500;

/** The culprit's faulty fields that are in the objects that a look read. A workload's pods have its template. */
function pathsRead(look: Activity, culprit: Ref, fields: BrokenField[], namespace: string): string[][] {
  const own = fields.filter(({ kind, name }) => kind === culprit.kind && name === culprit.name).map(({ path }) => path);
  if (targets(look, culprit, namespace)) return own.length > 0 ? own : [[]];
  const readsPods = targets(look, { ...culprit, kind: 'Pod', name: `${culprit.name}-*` }, namespace);
  return readsPods ? own.filter((path) => path[1] === 'template').map((path) => path.slice(2)) : [];
}

const notDescribed =
  /^(securityContext|dnsPolicy|dnsConfig|enableServiceLinks|schedulerName|affinity|lifecycle|hostAliases|imagePullPolicy)$/;

/** `following` are the requests that came right after the look. */
function shows(look: Activity, following: Activity[], path: string[]): boolean {
  if (look.printed) return prints(look.printed, path);
  if (look.returned === 'table') return false;
  // `kubectl describe` ends with a list of events.
  const end = following.find(
    ({ resource, effect, subresource, verb }) =>
      resource === 'events' || effect !== 'look' || subresource || verb === 'watch',
  );
  if (end?.resource === 'events') return !path.some((key) => notDescribed.test(key));
  // Commands such as `patch`, `logs` and `rollout status` first read the object, and do not print it.
  return !end;
}

/** Whether `kubectl get` with these arguments prints the field. */
function prints(args: string, path: string[]): boolean {
  if (args.includes('--show-labels') && path[0] === 'metadata' && path[1] === 'labels') return true;
  if (/[ =o]wide\b/.test(args)) return path[1] === 'selector';
  const expressions = args.replace(/\[[^\]]*\]/g, '').match(/(\.[A-Za-z][\w-]*)+/g) ?? [];
  // An expression prints the field if it ends at the field, or at something above it.
  return expressions.some((expression) => {
    const keys = expression.split('.').filter((key) => key && key !== 'items');
    return path.length === 0 ? !['metadata', 'status', undefined].includes(keys[0]) : path.includes(keys.at(-1) ?? '');
  });
}
