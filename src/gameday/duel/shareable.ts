// The commands of a break as they are saved, with no secret in them.
import type { Change } from '../../drill/changes/commands.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { replacing } from '../../secrets/encodings.ts';
import { mapFields } from '../../secrets/fields.ts';
import { makeUp } from '../../secrets/make-up.ts';
import { standInPrefix, standInsOf } from '../../secrets/stand-ins.ts';
import { surveyOf } from '../../secrets/survey.ts';

/**
 * A secret of the `app` becomes a stand-in for it, and one that the breakers brought is made up. `texts` has those that
 * cannot be made up.
 */
export function shareableChanges(
  changes: Change[],
  app: KubeObject[],
): { changes: Change[]; texts: Record<string, string> } {
  const withStandIns = replacing(standInsOf(app), { wholeWords: true });
  const convert = (object: KubeObject) => mapFields(object, ({ stored }) => withStandIns(stored));
  const given = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const converted = app.map(convert);
  const known = new Set(surveyOf(converted).fields.map(({ text }) => text));
  const isShared = (text: string) => known.has(text) || (text.includes(standInPrefix) && !/[\s:]/.test(text.trim()));
  const { objects, kept } = makeUp([...given.map(convert), ...converted], isShared);
  const shared = (object?: KubeObject) => object && objects[given.indexOf(object)];
  return {
    changes: changes.map((change) => ({ ...change, before: shared(change.before), after: shared(change.after) })),
    texts: Object.fromEntries(kept.map(({ shared, own }) => [shared, own])),
  };
}
