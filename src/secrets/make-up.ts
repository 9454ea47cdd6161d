// Gives objects made-up secrets, so that they can be shared. A secret gets the same value wherever it is.
import type { KubeObject } from '../kube/objects.ts';
import { digest } from '../util/digest.ts';
import { fromBase64, insideBase64, replacing } from './encodings.ts';
import { mapFields, storedAs, type ValueField } from './fields.ts';
import { madeUpKeys, pemBlock } from './keys.ts';
import { privatePrefix } from './private-file.ts';
import { ofSameShape } from './shapes.ts';
import { surveyOf } from './survey.ts';

export interface MadeUp {
  objects: KubeObject[];
  /** The places whose values were made up. */
  changed: string[];
  /** The places whose values could not be made up, with the text that each has instead, and the one that it should have. */
  kept: { place: string; shared: string; own: string }[];
  /** What each text or secret that was changed really is. */
  real: Map<string, string>;
  /** Replaces the same secrets in another text. */
  inText(text: string): string;
}

/** `isShared` names the texts that may stay as they are. */
export function makeUp(given: KubeObject[], isShared: (text: string) => boolean = () => false): MadeUp {
  const { fields, secrets, isCommon, mapSecrets, isUnderstood } = surveyOf(given);
  const [real, madeUp] = [new Map<string, string>(), new Map<string, string>()];
  for (const [secret, place] of secrets) {
    if (isShared(secret)) continue;
    let other = secret;
    for (let round = 0; (secrets.has(other) || real.has(other)) && round < 100; round += 1)
      other = ofSameShape(secret, `${place} ${round}`);
    madeUp.set(secret, other);
    real.set(other, secret);
  }
  const inText = replacing(
    [...madeUp].filter(([secret]) => !isCommon(secret)),
    { wholeWords: true },
  );
  const ownFields = fields.filter(({ text }) => !isShared(text));
  const withKeys = madeUpKeys(
    ownFields.flatMap(({ text }) => [
      text,
      ...(text.match(/LS0tLS1CRUdJTi[\w+/]+=*/g) ?? []).flatMap((each) => fromBase64(each) ?? []),
    ]),
  );

  const [changed, kept] = [[] as string[], [] as MadeUp['kept']];
  const change = (field: ValueField): string => {
    const { place, name, text, stored, inSecret, isBinary } = field;
    if (isShared(text)) return stored;
    const plain = isBinary ? text : inText(mapSecrets(field, (secret) => madeUp.get(secret) ?? secret));
    const after = isBinary ? text : insideBase64(withKeys(plain), withKeys);
    const own = after === text ? stored : storedAs(field, after);
    const isKept = isBinary
      ? inSecret || /\.(jks|p12|pfx|key|keytab|keystore)$/i.test(name)
      : hasSameKey(text, after) || (inSecret && !isUnderstood(field));
    const standIn = privatePrefix + digest(place, `${kept.filter((each) => each.place === place).length}`);
    const shared = isKept ? (isBinary ? btoa(standIn) : storedAs(field, standIn)) : own;
    if (isKept) kept.push({ place, shared, own });
    else if (shared !== stored) changed.push(place);
    if (shared !== stored) real.set(shared, stored);
    return shared;
  };
  return { objects: given.map((object) => mapFields(object, change)), changed, kept, real, inText };
}

/** Such as a key of OpenSSH or PGP, one with a password, or one that was cut short. */
function hasSameKey(before: string, after: string): boolean {
  const decoded = (text: string) => text.replace(/LS0tLS1CRUdJTi[\w+/]+=*/g, (each) => fromBase64(each) ?? each);
  const blocksIn = (text: string) =>
    [...decoded(text).matchAll(pemBlock)].filter(([, label]) => label?.includes('PRIVATE')).map(([whole]) => whole);
  const [old, now] = [blocksIn(before), blocksIn(after)];
  const begun =
    decoded(after).match(/-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----(\s|\\[rn])*[\w+/:-]{8}/g)?.length ?? 0;
  return begun > now.length || now.some((block) => old.includes(block));
}
