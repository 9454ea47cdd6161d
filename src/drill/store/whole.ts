// A line of a log may be JSON and still lack what its readers rely on. Such a line is skipped, like one that was cut short.
import { isFields } from '../../util/fields.ts';
import type { DrillEvent } from './events.ts';

export const isText = (value: unknown): value is string => typeof value === 'string';
export const isTime = (value: unknown): boolean => isText(value) && !Number.isNaN(Date.parse(value));
const isTextIfSet = (value: unknown): boolean => value === undefined || isText(value);

function isRequest(entry: unknown): boolean {
  if (!isFields(entry)) return false;
  const { verb, requestURI, requestReceivedTimestamp, printed, objectRef = {}, user = {}, responseStatus = {} } = entry;
  if (!isFields(objectRef) || !isFields(user) || !isFields(responseStatus)) return false;
  const { resource, name, namespace, subresource } = objectRef;
  return (
    [verb, requestURI].every(isText) &&
    isTime(requestReceivedTimestamp) &&
    [printed, entry.command, resource, name, namespace, subresource].every(isTextIfSet) &&
    typeof (responseStatus.code ?? 0) === 'number'
  );
}

const isCommand = (entry: unknown): boolean =>
  isFields(entry) && isText(entry.command) && isTime(entry.at) && isTextIfSet(entry.node);

const isTyped = (entry: unknown): boolean =>
  isFields(entry) &&
  isText(entry.line) &&
  isFields(entry.shown) &&
  [entry.at, entry.endedAt, ...Object.values(entry.shown)].every(isTime);

export function isWhole(event: DrillEvent): boolean {
  if (!isText(event.type) || !isText(event.at)) return false;
  if (event.type === 'command') return isTyped(event.entry);
  return event.type === 'api' ? isRequest(event.entry) : event.type !== 'node' || isCommand(event.entry);
}
