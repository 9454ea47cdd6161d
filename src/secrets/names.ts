// Tells a credential from a setting, by its name and by its look.

/** `dbPass`, `DB_PASS` and `db.pass` all become `db pass`. */
const spaced = (name: string): string =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ')
    .replace(/[^A-Za-z]+/g, ' ')
    .trim()
    .toLowerCase();

const password =
  'passw(or)?d|passphrase|(?<!(proxy|cgi|wsgi|grpc|memcached) |by|com|first |ask)pass|(?<!^|old)pwd|^pwd|\\bpw|masterauth';
const credential = `${password}|secret|token|credentials?|authorization|cookie$|(api|access|account|private|master|signing|encryption|licen[cs]e|secret) ?key`;

/** After the word for a credential, such a word says where it is, or how it is used. */
const settingWords =
  `file path name dir url uri endpoint ref namespace header type mode method enable enabled disabled length ttl
  address host server port timeout expiry expires expiration lifetime validity algorithm encryption encoder backend store provider
  policy issuer audience stdin required field prefix size limit version region model command cmd user username`.split(
    /\s+/,
  );

const endsAsPassword = new RegExp(`(${password})$`);
const endsAsCredential = new RegExp(`(${credential})$`);
const hasPassword = /(passw(or)?d|passphrase) /;
const hasCredential = new RegExp(`(${credential}) `);

function isAbout(words: string, word: RegExp): boolean {
  const found = word.exec(words);
  if (!found) return false;
  const after = words.slice(found.index + found[0].length).split(' ');
  return !after.some((each) => settingWords.includes(each));
}

export const isPassword = (name: string): boolean => endsAsPassword.test(spaced(name));

/** Whether a variable, a key, an option or a header with this name holds a credential. */
export function isSensitive(name: string): boolean {
  const words = spaced(name);
  return endsAsCredential.test(words) || isAbout(words, hasCredential) || isAbout(words, hasPassword);
}

/** These names are also those of harmless settings, such as a routing key. */
export const isDoubtful = (name: string): boolean =>
  /(keys?|tokens|secrets|passwords|auth|sig|signature|salt|session|pin|hash|\bcode|jwt)$/.test(spaced(name));

/** Even in a Secret, a key with this name is a setting. */
export const isSettingName = (name: string): boolean =>
  /(\btz|time ?zone|\blang|locale|opts|options|flags|level|mode|algorithm|version|enabled)$/.test(spaced(name));

export const looksRandom = (text: string): boolean =>
  (/^[^\s:]{10,}$/.test(text) && /\d[A-Za-z]/.test(text) && /[A-Za-z]\d/.test(text)) ||
  (/^[\w+/=-]{16,}$/.test(text) && (text.match(/[a-z][A-Z]/g)?.length ?? 0) >= 4);

/** A variable or a template that is filled in later, or a mark in the place of a value. */
const filledInLater =
  /^(:?\$[({]|\{\{|%[({]|(<.*>|\$[A-Z_][A-Z_\d]*|\$[A-Za-z_]*\d*|__\w+__|[|>][+-]?|\*+|\(hidden\)|)$)|placeholder$/;

/** A switch, a time, a URL, or a path, alone or among options. */
const isSetting = (value: string): boolean =>
  /^(true|false|yes|no|on|off|null|none|nil|\d{1,2}|\d+(ms|s|m|h|d)|(https?|file|vault):\/\/.*)$/i.test(value) ||
  (/(^|=)\.{0,2}(\/[\w.-]+)+\/?(,|$)/.test(value) && !/^[\w+/=]{20,}$/.test(value));

/** Under another name than "password", a small number, HOST:PORT or any URL is a setting too. */
const isNumberOrAddress = (name: string, value: string): boolean =>
  !isPassword(name) && /^(\d{1,5}|[\w.-]+:\d+|\w+:\/\/.*)$/.test(value);

export const isCredential = (name: string, value: string): boolean =>
  (isSensitive(name) || (isDoubtful(name) && looksRandom(value))) &&
  !(filledInLater.test(value) || isSetting(value) || isNumberOrAddress(name, value));
