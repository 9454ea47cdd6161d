// Sorts the player's changes into the fix of each fault, and the rest.
import type { Activity } from '../drill/store/activity.ts';
import type { FaultRecord, NetChange } from '../drill/store/events.ts';
import { fieldsSetBy, isRestart, isWholeObject } from './patch.ts';

export interface SortedChanges {
  /** The requests that made the fix of this fault. */
  requestsFor(fault: FaultRecord): Activity[];
  unrelated: Activity[];
  /** The names of the changed objects that cost points. */
  costly: string[];
}

/** A request that was undone later, or that came before the outage's start at `since`, is in neither group. */
export function sortChanges(net: NetChange[], requests: Activity[], since: number): SortedChanges {
  const made = (request: Activity, change: NetChange) =>
    change.madeAt?.includes(request.at) ??
    (Date.parse(request.at) >= since && !isRestart(request) && hasPartIn(request, change));
  const requestsIn = (changes: NetChange[]) =>
    requests.filter((request) => changes.some((change) => made(request, change)));
  const fixing = requestsIn(net.filter(({ fault }) => fault));
  return {
    requestsFor: ({ id }) => requestsIn(net.filter(({ fault }) => fault === id)),
    unrelated: requestsIn(net.filter(({ fault }) => !fault)).filter((request) => !fixing.includes(request)),
    costly: net.filter(({ costsPoints }) => costsPoints).map(({ name }) => name),
  };
}

function hasPartIn({ resource, name, verb, request, isPartial }: Activity, { object, paths = [] }: NetChange): boolean {
  if (!object || resource !== object.resource || (name ?? object.name) !== object.name) return false;
  if (verb !== 'patch' || request === undefined || isPartial || isWholeObject(request)) return true;
  // A patch names each field that it sets, or replaces something above that field. It may not name a list's item.
  const lastKey = (path: string[]) => path.findLast((key) => !/^\d+$/.test(key));
  const reaches = (set: string[], changed: string[]) =>
    [lastKey(changed), lastKey(set)].some((key) => key === undefined || (set.includes(key) && changed.includes(key)));
  return fieldsSetBy(request).some((field) => paths.some((path) => reaches(field.path, path)));
}
