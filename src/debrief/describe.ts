// Describes the player's API requests, in the same words for every format of the debrief.

import type { Activity } from '../drill/store/activity.ts';
import { fieldsSetBy, isRestart, isRollback, isWholeObject, type SetField } from './patch.ts';

export function objectOf({ resource, name, subresource, fromNode }: Activity): string {
  return `${resource}${name ? `/${name}` : ''}${subresource ? ` (${subresource})` : ''}${fromNode ? ' from the node' : ''}`;
}

const pastTense = new Map([
  ['create', 'created'],
  ['update', 'replaced'],
  ['patch', 'patched'],
  ['apply', 'applied'],
  ['delete', 'deleted'],
  ['evict', 'evicted'],
  ['deletecollection', 'deleted all'],
]);

const mostFields = 4;

export function describeChange(change: Activity): string {
  const { effect, request, isPartial } = change;
  if (change.subresource === 'eviction') return describeChange({ ...change, verb: 'evict', subresource: undefined });
  const verb = change.verb === 'patch' && isWholeObject(request) ? 'apply' : change.verb;
  if (verb === 'patch' && isRestart(change)) return `restarted ${objectOf(change)}`;
  if (effect === 'change' && isRollback(change)) return `rolled back ${objectOf(change)}`;
  const what = `${effect === 'attempt' ? `failed to ${verb}` : (pastTense.get(verb) ?? verb)} ${objectOf(change)}`;
  const fields = verb === 'patch' ? fieldsSetBy(request) : [];
  if (fields.length === 0) return what;
  const others = fields.length - mostFields;
  const more = isPartial ? ', and perhaps more' : others > 0 ? `, and ${others} more` : '';
  return `${what}: ${fields.slice(0, mostFields).map(describeField).join(', ')}${more}`;
}

/** Such as `ports.targetPort=8080`. A field is named by its last two keys, or by three if it is in an inner `spec`. */
function describeField({ path, value, item }: SetField): string {
  const name = path.slice(path.at(-2) === 'spec' ? -3 : -2).join('.');
  if (value === null)
    return `removed ${item === undefined ? '' : `${item === null ? 'an item' : JSON.stringify(item)} from `}${name}`;
  const text = JSON.stringify(value).replace(/^"([^\\ ]+)"$/, '$1');
  return text.length > 60 ? `set ${name}` : `${name}=${text}`;
}
