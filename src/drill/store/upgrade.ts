// The only module that knows what earlier releases stored. It upgrades a record as it is read, and changes no file.

import type { Difference, Objection } from '../../../verifiers/guards/difference.ts';
import { readListing } from '../../api/listing.ts';
import { groupBy } from '../../util/group.ts';
import { valueBegunBy } from '../../util/partial-json.ts';
import { hiding, namedSecretsIn } from '../changes/secrets.ts';
import { type Activity, activityOf, targets } from './activity.ts';
import type { FaultRecord, NetChange, Ready } from './events.ts';
import { type DrillEvent, eventsOf, type Started, sinceReady } from './events.ts';
import { type LoggedRequest, plainBody } from './request.ts';
import { estimatedLooks } from './upgrade-looks.ts';

type Events = [Started & DrillEvent, ...DrillEvent[]];

export function upgradedLog([started, ...rest]: Events): Events {
  const events: Events = [upgradedStart(started, eventsOf(rest, 'ready')[0]), ...rest.map(upgradedEvent)];
  return withChanges(
    events.toSpliced(
      Math.max(
        1,
        events.findIndex(({ type }) => type === 'api'),
      ),
      0,
      ...estimatedLooks(events),
    ) as Events,
  );
}

/** 0fd2653 had one pool and one version of Kubernetes, and each fault of a mystery had the id of its scenario. */
const upgradedStart = (started: Events[0], ready?: Ready): Events[0] => ({
  ...(started.scenario === 'mystery' && { pool: 'v1', drawn: ready?.answers.map(({ id }) => id) }),
  ...(ready && ready.audited !== null && { kubernetes: '1.34' }),
  ...withTopics(started),
});

/** 0fd2653 wrote no topics into a log or an export. */
export function withTopics<T extends { scenario: string; topics?: string[] }>(drill: T): T & { topics: string[] } {
  const listed = () => readListing().find(({ id }) => id === drill.scenario)?.topics;
  return { ...drill, topics: drill.topics ?? (drill.scenario === 'mystery' ? ['on-call'] : (listed() ?? [])) };
}

function upgradedEvent(event: DrillEvent): DrillEvent {
  const withFields = (answer: FaultRecord) => ({ ...answer, fields: answer.fields ?? [] });
  const withName = (change: NetChange) => ({ ...change, name: change.name ?? change.title.replace(/,.*/, '') });
  switch (event.type) {
    case 'api':
      return { ...event, entry: withoutSecrets(withValue(event.entry)) };
    case 'ready':
      return { ...event, answers: event.answers.map(withFields) };
    case 'added':
      return { ...event, answer: withFields(event.answer) };
    case 'verified':
      return { ...event, askedAt: event.askedAt ?? event.at };
    case 'changes':
      return { ...event, changes: event.changes.map(withName) };
    default:
      return event;
  }
}

/**
 * 0fd2653 compared no objects, and nor can a later release if the cluster does not answer. Every request then counts,
 * by the object that it was sent to, so a finished drill keeps the score that it had.
 */
function withChanges(events: Events): Events {
  const solved = events.findIndex((event) => event.type === 'verified' && event.status === 'solved');
  const played = solved < 0 ? events : events.slice(0, solved);
  const [ready, outage] = [eventsOf(played, 'ready')[0], sinceReady(played)];
  if (!ready || eventsOf(outage, 'changes').length > 0) return events;
  const { at } = events.at(solved) as DrillEvent;
  const all = eventsOf(events, 'api')
    .flatMap(({ entry }) => activityOf(entry) ?? [])
    .filter((request) => request.effect === 'change' && (solved < 0 || Date.parse(request.at) <= Date.parse(at)));
  const faults = [...ready.answers, ...eventsOf(played, 'added').map(({ answer }) => answer)];

  // Deleting a pod of a workload restarts it, and a pod that the player created is a tool for diagnosis.
  const mayFix = (request: Activity, { culprits, repairs = [] }: FaultRecord) =>
    [...culprits, ...repairs]
      .flatMap((ref) => {
        const restarts = request.verb === 'delete' && ['Deployment', 'ReplicationController'].includes(ref.kind);
        return restarts ? [ref, { ...ref, kind: 'Pod', name: `${ref.name}-*` }] : ref;
      })
      .some((ref) => targets(request, ref, ready.namespace));
  const changes = [...groupBy(all, ({ resource, namespace, name }) => `${resource}/${namespace}/${name}`).values()];
  const net = changes.flatMap((requests): NetChange[] => {
    const [{ resource, name, verb }] = requests as [Activity];
    const change = (made: Activity[], more: Partial<NetChange>) =>
      made.length > 0
        ? [
            {
              name: `${resource}/${name}`,
              title: `${resource}/${name}`,
              diff: null,
              madeAt: made.map(({ at }) => at),
              ...more,
            },
          ]
        : [];
    const current = requests.filter((request) => Date.parse(request.at) >= Date.parse(outage[0]?.at ?? ''));
    const unrelated = requests.filter((request) => !faults.some((fault) => mayFix(request, fault)));
    return [
      ...faults.flatMap((fault) =>
        change(
          current.filter((request) => mayFix(request, fault)),
          { fault: fault.id },
        ),
      ),
      ...(resource === 'pods' && verb === 'create' ? [] : change(unrelated, { costsPoints: true })),
    ];
  });
  return net.length > 0
    ? (events.toSpliced(played.length, 0, { type: 'changes', changes: net, at }) as Events)
    : events;
}

/** Up to 2e302c0, what the guards excuse was stored as sentences. Those stand for the objections that have the same words. */
export const excusedBy = (
  outage: { differences?: Difference[]; excused?: string[] },
  found: Objection[],
): Difference[] => outage.differences ?? found.filter(({ sentence }) => outage.excused?.includes(sentence));

/** Of a large body, earlier releases logged the beginning of its JSON text. */
function withValue(entry: LoggedRequest): LoggedRequest {
  const { requestObject: text } = entry;
  if (typeof text !== 'string' || !/^[{[]/.test(text)) return entry;
  return { ...entry, requestObject: valueBegunBy(text.replace(/…$/, '')), isPartial: true };
}

/** 0fd2653 logged a body as it was sent, and no user. */
function withoutSecrets(entry: LoggedRequest): LoggedRequest {
  if (entry.user || entry.requestObject === undefined) return entry;
  const body = plainBody(entry.requestObject);
  return { ...entry, requestObject: hiding(namedSecretsIn(body))(body) };
}
