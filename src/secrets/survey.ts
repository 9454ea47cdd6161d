// Finds every secret in an app's objects: in its Secrets, and wherever else a team has written one down.
import { isKind } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/objects.ts';
import { mapFields, type ValueField } from './fields.ts';
import { pemBlock } from './keys.ts';
import { isCredential, isDoubtful, isPassword, isSensitive, isSettingName, looksRandom } from './names.ts';
import { mapCredentials, mapParts, partsOf } from './parts.ts';

/** Programs know these words, so one that is changed is no longer understood. */
const commonWords = `true false yes no on off none null auto trace debug info warn warning error fatal json text prod production
  staging dev development test disable disabled enable enabled allow prefer require verify full ca trust md5 http https tcp udp
  tls ssl localhost svc cluster local default root admin guest git postgres postgresql mysql redis mongodb amqp kb mb gb ms
  user username password passwd pass secret token key`;

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

/** Several lines, JSON or PEM. */
export const isFile = (text: string): boolean => /\n|^[[{]\s*["{[]|-----BEGIN /.test(text.trim());

export interface Survey {
  fields: ValueField[];
  /** Each secret, with the place where it is first. */
  secrets: Map<string, string>;
  /** Whether the secret is too short, or too much like a name of the app, to be looked for in other texts. */
  isCommon(secret: string): boolean;
  /** Applies `change` to each secret that shows by its position in the field. */
  mapSecrets(field: ValueField, change: (secret: string) => string): string;
  /** Whether this text of a Secret has only words that are no secret, apart from these secrets. */
  isUnderstood(field: ValueField): boolean;
}

export function surveyOf(objects: KubeObject[]): Survey {
  const [fields, names, shown] = [[] as ValueField[], new Set(wordsIn(commonWords)), new Set<string>()];
  for (const object of objects)
    mapFields(
      object,
      (field) => {
        fields.push(field);
        return field.stored;
      },
      (text) => {
        for (const word of [text.toLowerCase(), ...wordsIn(text)]) names.add(word);
      },
    );
  for (const { text, inSecret } of fields) for (const word of inSecret ? [] : wordsIn(text)) shown.add(word);
  const secretNames = new Set(objects.flatMap((object) => (isKind(object, 'Secret') ? object.metadata.name : [])));
  const isPlain = (text: string) =>
    wordsIn(text).every(
      (word) => names.has(word) || /^\d{1,5}[a-z]{0,2}$/.test(word) || (shown.has(word) && /^\p{L}{1,15}$/u.test(word)),
    );

  const isAddress = (name: string, value: string) =>
    (/(host|hostname|addr|address|endpoint|server|broker|domain|region)s?$/i.test(name) && /^[\w.:,-]+$/.test(value)) ||
    (/^(\/[\w.-]+)+\/?$/.test(value) && !looksRandom(value));

  const mapSecrets: Survey['mapSecrets'] = ({ name, text, inSecret, isBinary, before }, given) => {
    // An annotation may name a Secret as NAMESPACE/NAME.
    const change = (found: string) =>
      !inSecret && secretNames.has(found.replace(/^[a-z\d-]+\//, '')) ? found : given(found);
    const value = text.trim();
    const whole = () => text.replace(value, () => change(value));
    if (isBinary || !value) return text;
    // Helm charts keep the hash of a Secret here, from which a weak password could be guessed.
    if (name.startsWith('checksum/')) return whole();
    const isOneValue = !isFile(value);
    const syntax = /\.([cm]?js|ts|py|rb|php|go|lua|java|groovy|pl|html?)$/i.test(name) ? 'code' : 'settings';
    if (/^cookie$/i.test(name) && /^[\w.-]{1,40}=[^=]/.test(value)) return text.replace(/(?<==)[^;\s]+/g, change);
    if (!inSecret) {
      const login = /^(Basic|Bearer|Token) \S+$/.test(value) && partsOf(value).length > 0;
      const isOne = isOneValue && !login && isCredential(name, value);
      return isOne ? whole() : mapCredentials(text, change, { syntax, before });
    }
    if (!isOneValue) return mapParts(text, change, { syntax });
    if (/^(true|false)$/i.test(value)) return text;
    const isNamed = isSensitive(name) || isDoubtful(name);
    if (!isNamed && (isAddress(name, value) || isPlain(value))) return text;
    // A password may have a colon or an equals sign in it, and is still one value.
    const hasParts =
      !isPassword(name) && (value.includes('://') || (!/secret$|key$/i.test(name) && partsOf(value).length > 0));
    if (hasParts || (isSettingName(name) && !isNamed && !looksRandom(value)))
      return mapParts(text, change, { syntax, isSuspect: true });
    return whole();
  };

  /** A login in a URL must have lost its password, or be a user that the app shows anyway. */
  const hasOnlyKnownLogins = (text: string) =>
    [...text.matchAll(/:\/\/((?:(?!:\/\/)[^\s"]){1,1000})@(?!sha256:)/g)].every(
      ([, login = '']) => /^([^:]*:(-|\$[({].*)?|-(:.*)?)$/.test(login) || isPlain(login),
    );

  const secrets = new Map<string, string>();
  // A Secret comes first, so that it gives its name to a value that is also elsewhere.
  for (const field of fields.toSorted((a, b) => Number(b.inSecret) - Number(a.inSecret))) {
    let count = 0;
    mapSecrets(field, (secret) => {
      if (!secrets.has(secret)) secrets.set(secret, `${field.place} ${count}`);
      count += 1;
      return secret;
    });
  }

  return {
    fields,
    secrets,
    mapSecrets,
    isCommon: (secret) => secret.length < 4 || /^\d{1,5}$/.test(secret) || names.has(secret.toLowerCase()),
    isUnderstood(field) {
      const value = field.text.trim();
      const without = mapSecrets({ ...field, text: value.replace(pemBlock, '\n') }, () => '-');
      if (!hasOnlyKnownLogins(without)) return false;
      if (!isFile(value) || /^\.docker(configjson|cfg)$/.test(field.name)) return true;
      // Keys, section titles, and the addresses that are left of URLs.
      const rest = without.replace(
        /^[ \t]*(export |- )?\[?[a-z][\w.-]*(\]| ?[:=]| (?=\S))|"[\w.-]+"\s*:|\b\w{1,30}:\/\/[^\s"']+/gim,
        (found) => {
          const parts = found.includes('://') ? found.split(/:\/\/[^/]*|[/?&=]/) : [found.replace(/\W+$/, '')];
          return parts.some((part) => looksRandom(part) || /[A-Za-z]{24}/.test(part)) ? found : ' ';
        },
      );
      return isPlain(rest);
    },
  };
}
