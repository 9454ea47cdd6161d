// Lists or changes the credentials inside a longer text.
import { base64, fromBase64 } from './encodings.ts';
import { looksRandom } from './names.ts';
import { placesIn, type Surroundings } from './places.ts';

type Change = (credential: string) => string;

/** Changes the password of USER:PASSWORD. Some services take a token in the place of the user. */
function inLogin(login: string, change: Change): string {
  const [user = '', password = ''] = login.split(/:(.*)/s);
  return `${looksRandom(user) ? change(user) : user}:${password && change(password)}`;
}

/** Where nothing says that a text is a login, it must not be a URL or HOST:PORT. */
const looksLikeLogin = (text: string): boolean => /^[\w.@+$\\-]*:(?!\/\/|\d{1,5}$)\S*$/.test(text);

/** Applies `change` to each credential, which it gets without its encoding. */
export function mapCredentials(text: string, change: Change, surroundings?: Surroundings): string {
  let [result, done] = ['', 0];
  for (const { start, end, value, isLogin } of placesIn(text, surroundings).sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const after = isLogin ? inLogin(value, change) : change(value);
    result += text.slice(done, start) + (after === value ? text.slice(start, end) : isLogin ? base64(after) : after);
    done = end;
  }
  return result + text.slice(done);
}

/** Applies `change` to each credential in the value of a Secret, which may also be a login and nothing else. */
export function mapParts(value: string, change: Change, surroundings: Surroundings = { syntax: 'settings' }): string {
  const [text, decoded] = [value.trim(), fromBase64(value.trim())];
  if (looksLikeLogin(text) && credentialsIn(text).length === 0) return value.replace(text, () => inLogin(text, change));
  if (decoded && looksLikeLogin(decoded)) return value.replace(text, () => base64(inLogin(decoded, change)));
  return mapCredentials(value, change, surroundings);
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
