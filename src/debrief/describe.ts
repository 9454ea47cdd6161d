// Describes the player's API requests, in the same words for every format of the debrief.
import { type Activity, isRestart } from './activity.ts';

export function objectOf({ resource, name, subresource, fromNode }: Activity): string {
  return `${resource}${name ? `/${name}` : ''}${subresource ? ` (${subresource})` : ''}${fromNode ? ' from the node' : ''}`;
}

const pastTense: Record<string, string> = {
  create: 'created',
  update: 'replaced',
  patch: 'patched',
  delete: 'deleted',
  deletecollection: 'deleted all',
};

const mostFields = 4;

export function describeChange(change: Activity): string {
  const { effect, verb, body } = change;
  if (verb === 'patch' && isRestart(change)) return `restarted ${objectOf(change)}`;
  const what = `${effect === 'attempt' ? `failed to ${verb}` : (pastTense[verb] ?? verb)} ${objectOf(change)}`;
  // A body that was too long for the log is no longer JSON.
  const fields = verb === 'patch' && /^[{[].*[}\]]$/s.test(body ?? '') ? fieldsInPatch(JSON.parse(body ?? '')) : [];
  const more = fields.length > mostFields ? `, and ${fields.length - mostFields} more` : '';
  return fields.length > 0 ? `${what}: ${fields.slice(0, mostFields).join(', ')}${more}` : what;
}

const isOperation = (step: unknown): step is { op: string; path: string; value?: unknown } =>
  typeof step === 'object' && step !== null && 'op' in step && 'path' in step;

function fieldsInPatch(patch: unknown): string[] {
  if (!Array.isArray(patch)) return fieldsIn(patch, []);
  return patch
    .filter(isOperation)
    .filter(({ op }) => op !== 'test')
    .flatMap(({ path, value = null }) =>
      fieldsIn(
        value,
        String(path)
          .split('/')
          .filter((key) => !/^(\d*|-)$/.test(key)),
      ),
    );
}

/** Such as `ports.targetPort=8080`. A field is named by its last two keys, and a list item by its name. */
function fieldsIn(value: unknown, path: string[]): string[] {
  const name = path.slice(-2).join('.');
  if (value === null) return [`removed ${name}`];
  const isPlain =
    typeof value !== 'object' || (Array.isArray(value) && value.every((item) => typeof item !== 'object'));
  if (isPlain) {
    const text = JSON.stringify(value).replace(/^"([^\\ ]+)"$/, '$1');
    return [text.length > 60 ? `set ${name}` : `${name}=${text}`];
  }
  if (Array.isArray(value)) return value.flatMap((item) => fieldsIn(item, path));
  const { name: itemName, $patch, ...rest } = value as Record<string, unknown>;
  const below = typeof itemName === 'string' ? [...path, itemName] : path;
  if ($patch === 'delete') return fieldsIn(null, below);
  if (itemName !== undefined && Object.keys(rest).length === 0) return fieldsIn(itemName, [...path, 'name']);
  return Object.entries(rest).flatMap(([key, each]) => fieldsIn(each, [...below, key]));
}
