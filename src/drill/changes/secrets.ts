// Finds the values of Secrets, and hides them wherever a player may have pasted them.
import { isKind } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { replacing } from '../../secrets/encodings.ts';
import { isSensitive } from '../../secrets/names.ts';
import { credentialsIn } from '../../secrets/parts.ts';
import { secretValuesIn, textsIn } from '../../secrets/values.ts';

export const hidden = '(hidden)';

/** A shorter value could be any word or number. */
const shortest = 4;

/**
 * The values of the Secrets among `objects`, and the longer lines of those values. A value that `published` objects
 * show anyway, such as the name of a Service, is no secret.
 */
export function secretsOf(objects: KubeObject[], published: KubeObject[]): string[] {
  const shown = textsIn(published.filter((object) => !isKind(object, 'Secret'))).join('\0');
  return secretValuesIn(objects)
    .flatMap((value) => [value, ...value.split('\n').flatMap((line) => (line.trim().length >= 12 ? line.trim() : []))])
    .filter((value) => !shown.includes(value));
}

/** Values that look secret by their name. They may have been in a Secret that was deleted before we read it. */
export function namedSecretsIn(value: unknown): string[] {
  if (typeof value === 'string') {
    const assignments = value.matchAll(
      /(--from-literal[= ]['"]?)?(?<![\w.-])([\w.-]{1,100})=(?:'([^']*)'|"([^"$]*)"|([^\s'"$;&|]+))/g,
    );
    const isSecretCommand = /\bsecret generic\b/.test(value);
    const named = [...assignments].flatMap(([, literal, name = '', ...values]) =>
      isSensitive(name) || (literal && isSecretCommand) ? (values.find(Boolean) ?? []) : [],
    );
    // A plain word after "token:" may be a part of a sentence, or the name of an object.
    return [
      ...new Set([
        ...named,
        // In SQL, inside the quotes of a shell.
        ...[...value.matchAll(/\bpassword\s+['"\\]*'([^'"\\$]+)['\\]/gi)].flatMap(([, password]) => password ?? []),
        ...credentialsIn(value).filter((each) => value.includes(`:${each}@`) || /[^a-z.-]/.test(each)),
      ]),
    ];
  }
  if (typeof value !== 'object' || value === null) return [];
  const { name, value: given } = value as Record<string, unknown>;
  const variable = typeof name === 'string' && typeof given === 'string' && isSensitive(name) ? [given.trim()] : [];
  return [...variable, ...Object.values(value).flatMap(namedSecretsIn)];
}

/** Hides these secrets in a text that a player wrote, and whatever else looks like one. */
export const withHidden = (text: string, secrets: string[]): string =>
  hiding([...secrets, ...namedSecretsIn(text)])(text);

/** Returns a function that copies a JSON value, with each secret replaced in every text and key. */
export function hiding(secrets: string[]): <T>(value: T) => T {
  const values = new Set(secrets.filter(({ length }) => length >= shortest));
  const hideText = replacing(
    [...values].map((value) => [value, hidden]),
    { encoded: hidden },
  );
  const hide = (value: unknown): unknown => {
    if (typeof value === 'string') return hideText(value);
    if (Array.isArray(value)) return value.map(hide);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [hideText(key), hide(each)]));
  };
  return <T>(value: T) => hide(value) as T;
}
