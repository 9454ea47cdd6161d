// Finds the credentials inside a longer text, such as a URL, a command or a file of settings.
import { unescape as percentDecoded } from 'node:querystring';
import { base64, fromBase64 } from './encodings.ts';
import { isCredential, looksRandom } from './names.ts';

type Change = (credential: string) => string;

const quotedOr = (unquoted: string): string =>
  String.raw`(?:"(?<inJson>(?:[^"\\\n]|\\.)*)"|\\"(?<inText>[^"\n]*?)\\"|'(?<inQuotes>(?:[^'\n]|'')*)'|(?<value>${unquoted}))`;
const decoders: Record<string, (written: string) => string> = {
  value: String,
  inText: String,
  inUrl: percentDecoded,
  inJson: (written) => written.replace(/\\(u[\da-fA-F]{4}|["\\/])/g, (found) => JSON.parse(`"${found}"`)),
  inQuotes: (written) => written.replaceAll("''", "'"),
};

const word = `[^\\s"'\`]+`;

/**
 * The credential is in one of the groups that `decoders` names. If there is a group `name`, that decides whether it is one.
 */
const patterns = [
  // user:password@ in a URL, in which a port and a path may look the same, and in a MySQL address.
  String.raw`://[^\s:/@"']{0,200}:(?!\d+[/'])(?<inUrl>(?:(?!://)[^\s"]){1,500})@(?!sha256:)`,
  String.raw`\w:(?<value>[^\s"':]{1,500})@(?:tcp|unix)\(`,
  String.raw`://(?<value>[\w-]{20,500})@`,
  String.raw`\b(?:Bearer|Token) (?<value>(?=[a-z]{0,11}[^a-z\s]|[a-z]{12})[\w.~+/=-]{6,})`,
  String.raw`(?<=[?&])(?<name>[\w.-]{1,100})=(?<inUrl>[^\s"'&#]+)`,
  // In code, the value after `const token =` or `token = read(…)` is no literal.
  String.raw`(?<![\w.?&/-])(?<name>[\w.-]{1,100})\\?["']?(?:=(?!=)|:[ \t]+|:(?=\\?["'])|[ \t]+=(?![=~>])[ \t]*)(?!(?:Bearer|Basic|Token) )${quotedOr(String.raw`(?![\w$.]+[([]|(?:process|os|req|request|this|self|config|env|var)\.|await |new |[[{])[^\s"'\x60;,]+`)}`,
  String.raw`(?<![\w-])(?<name>--[\w.-]{1,100}|requirepass|masterauth)[ \t]+(?!-)${quotedOr(word)}`,
  String.raw`(?:\b(?:PASSWORD|password|IDENTIFIED BY|identified by) (?=['"])|\bredis-cli\b[^\n]{0,200}? -a |\bmysql\w*\b[^\n]{0,200}? -p|\bcurl\b[^\n]{0,200}? (?:-u|--user) ['"]?[\w.@-]+:)${quotedOr(word)}`,
  '<(?<name>[\\w.-]{1,100})>(?<value>[^<\\n]+)</',
  // A password's hash, a JSON Web Token, and tokens whose issuers mark them.
  String.raw`(?<value>\$(?:2[aby]|apr1|[156y]|argon2\w+)\$[\w./$+=,-]{20,}|(?<=\{SHA\})[\w+/]{27}=)`,
  String.raw`\b(?<value>eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+|(?:[sr]k_(?:live|test)_|gh[opsu]_|github_pat_|glpat-|xox[abp]-|AKIA)[\w-]{16,})`,
  String.raw`hooks\.slack\.com/services/\w+/\w+/(?<value>\w+)`,
].map((source) => new RegExp(source, 'gd'));

/** Basic authentication, and a registry's login. */
const encodedLogin = /(?<=\bBasic |\b_?auth\\?"?[:=] ?\\?"?)[A-Za-z\d+/]{4,}={0,2}/g;

/** Changes the password of USER:PASSWORD. Some services take a token in the place of the user. */
export function inLogin(login: string, change: Change): string {
  const [, user = '', password] = /^([\w.@+$\\-]*):(?!\/\/|\d{1,5}$)(\S*)$/.exec(login) ?? [];
  if (password === undefined) return login;
  return `${looksRandom(user) ? change(user) : user}:${password && change(password)}`;
}

/** Applies `change` to each credential, which it gets without its encoding. */
export function mapCredentials(text: string, change: Change): string {
  const places = patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ groups = {}, indices }) => {
      const group = Object.keys(decoders).find((each) => groups[each] !== undefined) ?? '';
      const [written = '', [start = 0, end = 0] = []] = [groups[group], indices?.groups?.[group]];
      const value = decoders[group]?.(written) ?? written;
      // Another pattern finds what follows the name of a scheme.
      const isOne = !/^(Basic|Bearer|Token) /.test(value) && isCredential(groups.name ?? 'password', value);
      return isOne ? { start, end, value } : [];
    }),
  );
  for (const { 0: encoded, index } of text.matchAll(encodedLogin))
    if (fromBase64(encoded)?.includes(':')) places.unshift({ start: index, end: index + encoded.length, value: '' });
  let [result, done] = ['', 0];
  for (const { start, end, value } of places.sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const written = text.slice(start, end);
    const before = value || (fromBase64(written) ?? '');
    const after = value ? change(before) : inLogin(before, change);
    result += text.slice(done, start) + (after === before ? written : value ? after : base64(after));
    done = end;
  }
  return result + text.slice(done);
}

/** Applies `change` to each credential in the value of a Secret, which may also be a login and nothing else. */
export function mapParts(value: string, change: Change): string {
  const [text, decoded] = [value.trim(), fromBase64(value.trim())];
  if (/^\S+:/.test(text) && inLogin(text, () => '') !== text && credentialsIn(text).length === 0)
    return value.replace(text, () => inLogin(text, change));
  if (decoded && inLogin(decoded, () => '') !== decoded)
    return value.replace(text, () => base64(inLogin(decoded, change)));
  return mapCredentials(value, change);
}

const collecting =
  (map: typeof mapCredentials) =>
  (text: string): string[] => {
    const found: string[] = [];
    map(text, (credential) => {
      found.push(credential);
      return credential;
    });
    return found;
  };

export const credentialsIn: (text: string) => string[] = collecting(mapCredentials);
export const partsOf: (value: string) => string[] = collecting(mapParts);
