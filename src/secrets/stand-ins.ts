// A saved break names a secret of its app by where it is. So it fits that app, whatever values it has on another machine.
import type { KubeObject } from '../kube/objects.ts';
import { digest } from '../util/digest.ts';
import { isFile, surveyOf } from './survey.ts';

export const standInPrefix = 'faultdrill-secret-';

/** Each secret of these objects, and each file in one of their Secrets, with the text that stands for it. */
export function standInsOf(objects: KubeObject[]): [secret: string, standIn: string][] {
  const { secrets, fields, isCommon } = surveyOf(objects);
  const files = fields.filter(({ inSecret, text, isBinary }) => inSecret && (isBinary || isFile(text)));
  return [
    ...[...secrets].filter(([secret]) => !isCommon(secret)),
    ...files.map(({ stored, place }) => [stored, place] as const),
  ].map(([secret, place]) => [secret, standInPrefix + digest(place)]);
}
