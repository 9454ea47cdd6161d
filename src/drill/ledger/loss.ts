// Traffic can show that what is there works. It cannot show that what is gone was not needed, because no check asks
// everything. So an edit that takes something away is told apart from one that adds to a setting, or tunes it.

import { isSubset } from '../../api/subset.ts';
import { podTemplateIn } from '../../api/target.ts';
import { isKind, isWorkload } from '../../kube/kinds.ts';
import { keepsFiles } from '../../kube/workload.ts';
import { isSensitive } from '../../secrets/names.ts';
import { textsIn } from '../../secrets/values.ts';
import { groupBy } from '../../util/group.ts';
import type { Edit } from '../changes/attribute.ts';
import { namedSecretsIn } from '../changes/secrets.ts';
import { wordsOf } from './names.ts';

/** `most` is the loss of more than half of a file's settings. */
export type Loss = 'some' | 'most';

export interface Names {
  /** The words by which the app's parts find each other. */
  wiring: Set<string>;
  /** The names of the objects that the player has created. A fix may put one in place of an old one. */
  created: string[];
}

/** A manifest may leave this field to its default. */
const grace = 'terminationGracePeriodSeconds';

/**
 * What the edit takes away, of all that the app has both with and without its faults. `healthy` is the field's value
 * without them.
 */
export function lossIn(edit: Edit, healthy: unknown, { wiring, created }: Names): Loss | undefined {
  const { object, path, before, after } = edit;
  const original = settingsIn(healthy ?? (path.at(-1) === grace ? before : undefined));
  const kept = settingsIn(before).filter((setting) => original.some((each) => isSubset(setting, each)));
  if (kept.length === 0) return undefined;
  const isFile = typeof before === 'string' && settingsIn(before).length > 1;
  if (after === undefined) return isFile ? 'most' : 'some';
  if (isKind(object, 'Secret') && path[0] === 'data') return 'some';

  // A new pod shows how the app starts, and not how it ends.
  if (path.at(-1) === grace) return Number(after) < Number(before) ? 'some' : undefined;
  const gone = isFile || Array.isArray(before) ? goneFrom(kept, after, isFile) : [];
  if (gone.length > 0) return isFile && gone.length > kept.length / 2 ? 'most' : 'some';
  const [old, now] = [countWords(kept), countWords(settingsIn(after))];
  // Traffic to each port shows where a Service leads.
  if (isKind(object, 'Service') || created.some((name) => now.has(name) && !old.has(name))) return undefined;
  const variable = !isFile && variableOf(edit);
  const domain = new RegExp(`\\.${object.metadata.namespace}(\\.svc(\\.cluster\\.local\\.?)?)?(?![\\w.-])`, 'g');
  // A Service's full name means the same as its short one.
  if (variable && asText(before).replace(domain, '') === asText(after).replace(domain, '')) return undefined;
  if (variable && !isTuning(variable, before, after)) return 'some';
  const isRewired = [...old].some(([word, count]) => wiring.has(word) && (now.get(word) ?? 0) < count);
  const isLockedOut = namedSecretsIn(kept).some((secret) => !asText(after).includes(secret));
  return isRewired || isLockedOut ? 'some' : undefined;
}

const isStore = /(^|\/)(redis|valkey|memcached|postgres(ql)?|mysql|mariadb|mongo(db)?)([:@]|$)/;

/** Whether a pod would now run without data that the one before it had. An empty server answers every check. */
export function leavesDataBehind({ object, path, before, after }: Edit): boolean {
  const template = isWorkload(object) && podTemplateIn(object);
  if (!template) return false;
  if (path.at(-3) === 'volumeMounts' && /^(mountPath|subPath(Expr)?)$/.test(path.at(-1) ?? '')) {
    const volume = template.spec.volumes?.find(({ name }) => name === path.at(-2));
    // A StatefulSet's claim templates have no volume in the pod template.
    return !volume || Boolean(volume.persistentVolumeClaim ?? volume.hostPath);
  }
  const holdsData = keepsFiles(template) || template.spec.containers.some(({ image }) => isStore.test(image));
  return path.join(' ') === 'spec replicas' && before === 1 && Number(after) > 1 && holdsData;
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : textsIn(value).join(' ') || `${value}`);

const countWords = (settings: unknown[]): Map<string, number> =>
  new Map(
    [...groupBy(settings.map(asText).flatMap(wordsOf), (word) => word)].map(([word, { length }]) => [word, length]),
  );

/** The items of a list, or the lines of a text that are no comments. */
export function settingsIn(value: unknown): unknown[] {
  if (typeof value !== 'string') return Array.isArray(value) ? value : value === undefined ? [] : [value];
  if (!value.includes('\n')) return [value];
  return value
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /\w/.test(line) && !/^(#|;|\/\/|-- )/.test(line));
}

/** A line or a flag is known by its first word, so it may get another value, and the file may be laid out anew. */
function goneFrom(kept: unknown[], after: unknown, isFile: boolean): unknown[] {
  const now = settingsIn(after);
  const counts = countWords(now);
  return kept.filter((setting) => {
    if (typeof setting !== 'string') return !now.some((each) => isSubset(each, setting));
    if (!isFile && !setting.startsWith('-')) return now.length < kept.length && !now.includes(setting);
    const [key = ''] = wordsOf(setting);
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count <= 0;
  });
}

/** The name of the variable, or of the ConfigMap's key, whose value the edit changes. */
function variableOf({ object, path }: Edit): string | undefined {
  if (isKind(object, 'ConfigMap') && path[0] !== 'metadata') return path[1];
  return path.at(-1) === 'value' && path.at(-3) === 'env' ? path.at(-2) : undefined;
}

/** Any other text may be a name that a second program must agree on. */
const isTuning = (name: string, ...values: unknown[]): boolean =>
  /log.?level|verbos|debug/i.test(name) ||
  (!isSensitive(name) && values.every((value) => /^([\d.]+[a-z%]{0,3}|true|false|on|off|yes|no)$/i.test(`${value}`)));
