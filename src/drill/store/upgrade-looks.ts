// A part of upgrade.ts. Up to 2e302c0 no output was recorded, so the first look at a fault is estimated from the requests.

import type { Ref } from '../../kube/objects.ts';
import type { Activity } from './activity.ts';
import { activityOf, targets } from './activity.ts';
import type { BrokenField, DrillEvent, FaultRecord } from './events.ts';
import { eventsOf } from './events.ts';

/** `printed` has the arguments of a `kubectl get` that printed only a part of what it read. */
type Look = Activity & { printed?: string };

/** 0fd2653 logged no user, and nothing of what a look showed. Each one counts as if it had printed the whole object. */
function looksIn(events: DrillEvent[]): Look[] {
  const looks = eventsOf(events, 'api').flatMap(({ entry }) => {
    const [activity, { printed }] = [activityOf(entry), entry as Pick<Look, 'printed'>];
    const isRead = ['get', 'list'].includes(entry.verb);
    return activity ? { ...activity, printed: entry.user || !isRead ? printed : '.spec' } : [];
  });
  return looks.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** A command for the first look at each fault whose record does not say whether it has a value. */
export function estimatedLooks(events: DrillEvent[]): DrillEvent[] {
  const [ready] = eventsOf(events, 'ready');
  const faults = [
    ...(ready?.answers ?? []).map((answer) => ({ answer, at: events[0]?.at ?? '' })),
    ...eventsOf(events, 'added'),
  ].filter(({ answer }) => answer.hasValue === undefined);
  const looks = faults.length > 0 ? looksIn(events) : [];
  return faults.flatMap(({ answer, at: since }): DrillEvent[] => {
    const { at } =
      firstLook(
        looks.filter((look) => Date.parse(look.at) >= Date.parse(since)),
        answer,
        ready?.namespace ?? '',
      ) ?? {};
    return at
      ? [{ type: 'command', at, entry: { at, endedAt: at, line: '', shown: { [answer.id]: at }, isEstimate: true } }]
      : [];
  });
}

function firstLook(activities: Look[], { culprits, fields }: FaultRecord, namespace: string): Look | undefined {
  return activities.find((look, index) => {
    if (look.effect !== 'look' || look.subresource || look.verb === 'watch') return false;
    const paths = culprits.flatMap((culprit) => pathsRead(look, culprit, fields, namespace));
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
function shows(look: Look, following: Activity[], path: string[]): boolean {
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
