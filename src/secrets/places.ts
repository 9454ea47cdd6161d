// Finds where the credentials are inside a longer text, such as a URL, a command or a file of settings.
import { unescape as percentDecoded } from 'node:querystring';
import { fromBase64 } from './encodings.ts';
import { isCredential, isDoubtful, isSensitive, looksRandom } from './names.ts';

/** What is known about a text. */
export interface Surroundings {
  /** In settings, a value may have spaces. In code, it is in quotes. Any other text may be a sentence. */
  syntax?: 'settings' | 'code';
  /** If the text is an argument of a command: all that comes before it. */
  before?: string;
  /** The text is one value of a Secret, so whatever may be a credential is one. */
  isSuspect?: boolean;
}

export interface Place {
  start: number;
  end: number;
  /** Without its encoding. */
  value: string;
  /** The value is USER:PASSWORD, and it is written in base64. */
  isLogin?: boolean;
}

const quoted = String.raw`"(?<inJson>(?:[^"\\\n]|\\.)*)"|\\"(?<inText>[^"\n]*?)\\"|'(?<inQuotes>(?:[^'\n]|'')*)'`;
const anyValue = `(?:${quoted}|(?<bare>))`;
const name = String.raw`(?<name>[\w.-]{1,100})`;

const decoders: Record<string, (written: string) => string> = {
  value: String,
  random: String,
  suspect: String,
  bare: String,
  inText: String,
  inUrl: percentDecoded,
  inJson: (written) => written.replace(/\\(u[\da-fA-F]{4}|["\\/nrt])/g, (found) => JSON.parse(`"${found}"`)),
  inQuotes: (written) => written.replaceAll("''", "'"),
};

/** The option that takes a password, in programs where it is one letter. */
const shortOptions = {
  '(?:redis|valkey|keydb)-cli': '-a ',
  '(?:mysql|mariadb)[\\w-]*': '-p',
  'mongo\\w*|sshpass|cqlsh|(?:docker|podman|registry) login': '-p ',
  'sqlcmd|mosquitto_\\w+': '-P ',
  'ldap\\w+': '-w ',
  curl: `(?:-u|--user) ['"]?[\\w.@-]+:`,
};

/**
 * The credential is in one of the groups that `decoders` names. If there is a group `name`, that decides whether it is one.
 * The group `bare` is empty, and `bareAt` finds its end. If two patterns find the same place, the first one counts.
 */
const patterns = [
  // user:password@ in a URL, in which a port and a path may look the same, and in a MySQL address.
  String.raw`://[^\s:/"']{0,200}:(?!\d+[/']|x-oauth-basic@)(?<inUrl>(?:(?!://)[^\s"]){1,500})@(?!sha256:)`,
  String.raw`\w:(?<value>[^\s"':]{1,500})@(?:tcp|unix)\(`,
  // Some services take a token in the place of the user.
  String.raw`://(?:(?<value>[\w-]{20,500})(?=(?::|:x-oauth-basic)?@)|(?<random>[\w-]{10,500})(?=(?::[^\s/@]{0,500})?@))`,
  String.raw`\b(?:Bearer|Token) (?<value>(?=[a-z]{0,11}[A-Z\d_-]|[a-z.~+/=]{12})[\w.~+/=-]{6,})`,
  String.raw`(?<=[?&])${name}=(?<inUrl>[^\s"'&#]+)`,
  // The default of a variable.
  String.raw`\$\{${name}:[-=]?(?![-=?+]|\d+:)(?<value>[^}\n]{1,500})\}`,
  String.raw`(?<![\w.?&/-]|\$\{)${name}\\?["']?(?<sign>=(?![=>])|:[ \t]+|:(?=\\?["'])|[ \t]*=>[ \t]*|[ \t]+=(?![=~>])[ \t]*)(?!(?:Bearer|Basic|Token) )${anyValue}`,
  String.raw`(?<![\w.-])${name}: [|>][+-]?\r?\n +(?<value>\S[^\r\n]*)`,
  // A name and a value side by side, in XML, in a list of variables, or in a call.
  String.raw`\b(?:name|key)(?:=|: )["']?${name}["']?\s{1,80}value(?:=|: )${anyValue}`,
  String.raw`\b(?:define|getenv|get|set\w*)\( ?["']${name}["'], ?(?:${quoted})`,
  String.raw`(?<![\w-])(?<name>--[\w.-]{1,100}|requirepass|masterauth)[ \t]+(?!-)${anyValue}`,
  // A line of two words, or a header that a proxy adds.
  String.raw`(?:^[ \t]{0,80}|_header +)${name}[ \t]+(?=(?:"[^"\n]*"|[^\s=:{(]\S*);?[ \t]*\r?$)${anyValue}`,
  String.raw`\b(?:PASSWORD|password|IDENTIFIED BY|identified by) (?:${quoted})`,
  ...Object.entries(shortOptions).map(
    ([program, option]) => String.raw`\b(?<program>${program})\b[^\n;|&]{0,200}? ${option}(?![\s-])${anyValue}`,
  ),
  `<${name}>(?<value>[^<\\n]+)</`,
  // A password's hash, a JSON Web Token, and tokens whose issuers mark them.
  String.raw`(?<value>\$(?:2[aby]|apr1|[156y]|argon2\w+)\$[\w./$+=,-]{20,}|(?<=\{SHA\})[\w+/]{27}=)`,
  String.raw`\b(?<value>eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+|(?:[sr]k_(?:live|test)_|gh[opsu]_|github_pat_|glpat-|xox[abp]-|AKIA)[\w-]{16,})`,
  String.raw`hooks\.slack\.com/services/\w+/\w+/(?<value>\w+)`,
  // Any random value, and a token in the path of a webhook's address.
  String.raw`(?<==)(?<suspect>[\w+/-]{12,}=*)(?![\w.:])`,
  String.raw`(?<=/)(?=[\w-]{12})(?<=://[^\s"']{1,300}/)(?<suspect>[\w-]+)`,
].map((source) => new RegExp(source, 'gdm'));

/** Basic authentication, and a registry's login. */
const encodedLogin = /(?<=\bBasic |\b_?auth\\?"?[:=] ?\\?"?)[A-Za-z\d+/]{4,}={0,2}/g;

/** A value with no quotes ends before the next assignment, command or comment. A word also ends at a space. */
const bareValue = (character: string): RegExp =>
  new RegExp(
    String.raw`(?:(?![,;&|]+(?:\s|$|["'])|(?:[,& ][\w.-]{1,40}|;[\w .-]{1,40})=[^=\s]|[ \t](?:#|&&|\|)|\\[n"])${character})*`,
    'y',
  );
const [word, phrase] = [bareValue(String.raw`[^\s"'\x60]`), bareValue(String.raw`[^\r\n\x60]`)];

/** In code, these are no literals: a call, an element, a field, or a variable that is called as credentials are. */
const expression =
  /[A-Za-z_$][\w$.]*[([](?:[^\n]{0,200}[)\]](?![A-Za-z\d])|\s*$)|(?:process|os|req|request|this|self|args|config|settings|env|var)\.|await |new |[[{<]|(?:[a-z]+[_.A-Z])*(?:[pP]?assw(?:or)?d|[tT]?oken|[sS]?ecret)(?=[,)]| ?\})/my;

/** The value with no quotes that begins at `start`, after what a pattern found at `index`. */
function bareAt(text: string, start: number, { index, groups = {} }: RegExpExecArray, syntax?: string): string {
  const at = (pattern: RegExp) => {
    pattern.lastIndex = start;
    return pattern.exec(text)?.[0] ?? '';
  };
  const { sign, name = '' } = groups;
  if (sign && (syntax === 'code' || at(expression))) return '';
  const before = text.slice(Math.max(0, index - 80), index);
  // A shell has a command after NAME=VALUE.
  const ownsLine = /(^|\n)[ \t-]*$/.test(before) && (sign !== '=' || /[a-z]/.test(name));
  const inList = /^[^"']*\S;$/.test(before) && sign === '=';
  const value = at(sign && syntax && (ownsLine || inList) ? phrase : word).trimEnd();
  // A bracket at the end may close one that was opened before the name.
  const opened = text.slice(Math.max(0, index - 200), start).replace(/\([^()]*\)|\{[^{}]*\}|\[[^[\]]*\]/g, '');
  return /[({[][^\n]*$/.test(opened) ? value.replace(/[)}\]]{1,9}$/, '') : value;
}

/** The places may overlap, and are in no order. */
export function placesIn(own: string, { syntax, before = '', isSuspect }: Surroundings = {}): Place[] {
  const text = before + own;
  const places: Place[] = [];
  for (const { 0: encoded, index } of text.matchAll(encodedLogin)) {
    const value = fromBase64(encoded);
    if (value?.includes(':')) places.push({ start: index, end: index + encoded.length, value, isLogin: true });
  }
  for (const pattern of patterns) {
    let done = 0;
    for (const match of text.matchAll(pattern)) {
      const { groups = {}, indices } = match;
      const name = groups.name && isSuspect && isDoubtful(groups.name) ? 'token' : (groups.name ?? 'password');
      const group = Object.keys(decoders).find((each) => groups[each] !== undefined) ?? '';
      const start = indices?.groups?.[group]?.[0] ?? 0;
      if (start < done || !(isSensitive(name) || isDoubtful(name))) continue;
      // No shell splits an argument.
      const isArgument = groups.program && match.index < before.length && start >= before.length;
      const written =
        group !== 'bare' ? (groups[group] ?? '') : isArgument ? text.slice(start) : bareAt(text, start, match, syntax);
      const value = decoders[group]?.(written) ?? written;
      done = start + written.length;
      if ((group === 'suspect' && !isSuspect) || (/random|suspect/.test(group) && !looksRandom(value))) continue;
      // Another pattern finds what follows the name of a scheme.
      if (!/^(Basic|Bearer|Token) /.test(value) && isCredential(name, value)) places.push({ start, end: done, value });
    }
  }
  return places
    .filter(({ start }) => start >= before.length)
    .map((place) => ({ ...place, start: place.start - before.length, end: place.end - before.length }));
}
