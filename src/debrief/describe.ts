// Describes the player's API requests, in the same words for every format of the debrief.
import type { Activity } from './activity.ts';

export function objectOf({ resource, name, subresource }: Activity): string {
  return `${resource}${name ? `/${name}` : ''}${subresource ? ` (${subresource})` : ''}`;
}

const pastTense: Record<string, string> = {
  create: 'created',
  update: 'replaced',
  patch: 'patched',
  delete: 'deleted',
  deletecollection: 'deleted all',
};

export function describeChange(change: Activity): string {
  const what = `${change.effect === 'attempt' ? `failed to ${change.verb}` : (pastTense[change.verb] ?? change.verb)} ${objectOf(change)}`;
  const { body } = change;
  return body ? `${what}: ${body.length > 300 ? `${body.slice(0, 300)}…` : body}` : what;
}
