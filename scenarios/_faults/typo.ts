import type { PodTemplate, SeededRandom } from 'faultdrill';

/** The name with one letter or digit dropped or doubled. It is valid wherever the name was. */
export function typoOf(name: string, draw: SeededRandom): string {
  const places = (pattern: RegExp) => [...name.matchAll(pattern)].map(({ index }) => index);
  const [inner, all] = [places(/(?<=[a-z\d])[a-z\d](?=[a-z\d])/gi), places(/[a-z\d]/gi)];
  const drops = inner.length > 0 && (name.length >= longestLabel || draw.pick('typo', [true, false]));
  const among = drops ? inner : all;
  const at = among[draw.number('typo at', among.length >> 1, 0, Math.max(among.length - 1, 0))] ?? 0;
  return name.slice(0, at) + (drops ? '' : (name[at] ?? 'x').repeat(2)) + name.slice(at + 1);
}

const longestLabel = 63;

/** A port number near this one that none of the pod's containers declares or names. */
export function otherPort(port: number, template: PodTemplate, draw: SeededRandom): number {
  const text = JSON.stringify(template);
  const candidates = Array.from({ length: 50 }, (_each, index) => ((port + index) % 65_535) + 1);
  const free = candidates.filter((each) => !text.includes(String(each)));
  return free[draw.number('other port', 0, 0, 8)] ?? 59_999;
}
