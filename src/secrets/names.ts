// Tells a credential from a setting, by its name and by its look.

const credentialNames =
  /passw|passphrase|secret|token|credential|authorization|(api|access|private|master|signing|encryption|licen[cs]e).?key|(^|[_.-])(pass|pwd|pw|cookie)$|^(requirepass|masterauth)$/i;

/** Such a name says where a credential is, or how it is used. */
const settingNames =
  /(file|path|name|dir|ur[il]|endpoint|ref|namespace|header|type|mode|method|enabled?|length|ttl|address|timeout|expiry|(?<!s|credential)s|(proxy|cgi|wsgi|grpc|memcached)_pass)$/i;

/** Whether a variable, a key, an option or a header with this name holds a credential. */
export const isSensitive = (name: string): boolean => credentialNames.test(name) && !settingNames.test(name);

/** These names are also those of harmless settings, such as a routing key. */
export const isDoubtful = (name: string): boolean =>
  /(keys?|tokens|secrets|passwords|auth|sig|signature|salt|session|pin|hash)$/i.test(name);

export const looksRandom = (text: string): boolean =>
  (/^[^\s:]{10,}$/.test(text) && /\d[A-Za-z]/.test(text) && /[A-Za-z]\d/.test(text)) ||
  (/^[\w+/=-]{16,}$/.test(text) && (text.match(/[a-z][A-Z]/g)?.length ?? 0) >= 4);

/** A variable or a template that is filled in later, or a mark in the place of a value. */
const filledInLater =
  /^(\$[({]|\{\{|%[({]|(<.*>|\$[A-Z_][A-Z_\d]*|\$[a-z_]+|\$\d|__\w+__|[|>][+-]?|\*+|\(hidden\)|)$)|placeholder$/;

/** A switch, a time, a URL, or a path, alone or among options. */
const isSetting = (value: string): boolean =>
  /^(true|false|yes|no|on|off|null|none|nil|\d{1,2}|\d+(ms|s|m|h|d)|\w+:\/\/.*)$/i.test(value) ||
  (/(^|=)\.{0,2}(\/[\w.-]+)+\/?(,|$)/.test(value) && !/^[\w+/=]{20,}$/.test(value));

/** Under another name than "password", a small number or HOST:PORT is a setting too. */
const isNumberOrAddress = (name: string, value: string): boolean =>
  !/(pass|password|passwd|pwd)$/i.test(name) && /^(\d{1,5}|[\w.-]+:\d+)$/.test(value);

export const isCredential = (name: string, value: string): boolean =>
  (isSensitive(name) || (isDoubtful(name) && looksRandom(value))) &&
  !(filledInLater.test(value) || isSetting(value) || isNumberOrAddress(name, value));
