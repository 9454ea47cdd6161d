// A learned pattern must still match after a restart and tomorrow. So it has no digits, and no name of a pod.
import { asPattern } from '../util/text.ts';

function firstSteady(candidates: (string | undefined)[], answers: string[], pods: string[]): string | undefined {
  return candidates.find(
    (text) =>
      text &&
      answers.every((answer) => answer.includes(text)) &&
      !pods.some((pod) => text.includes(pod) || pod.includes(text)),
  );
}

/** A pattern that all these HTTP bodies match: a page's title, the first key of JSON, or the first words of plain text. */
export function bodyPattern(bodies: string[], pods: string[]): string | undefined {
  const [first = ''] = bodies;
  const candidates = [
    /<title>[^<\d\p{C}]{1,60}<\/title>/iu.exec(first)?.[0],
    /^\s*\[?\s*\{\s*("[^"\\\d\p{C}]{1,40}")/u.exec(first)?.[1],
    // A word that is followed by a digit or a hyphen may be a part of a name, and a capital one a part of a date.
    /^(?!(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b)\p{L}{2,20}( \p{L}{1,20}){0,3}(?![\p{L}\d-])/u.exec(first)?.[0],
  ];
  const found = firstSteady(candidates, bodies, pods);
  return found && asPattern(found);
}

/** A pattern for what a server says first, such as the code of an SMTP greeting. Any text matches if nothing is steady. */
export function bannerPattern(banners: string[], pods: string[]): string {
  const found = firstSteady(
    [/^(\d{3}(?=[ -])|[+*]? ?[A-Za-z]{2,12}(?![A-Za-z\d]))/.exec(banners[0] ?? '')?.[0]],
    banners,
    pods,
  );
  return found && banners.every((banner) => banner.startsWith(found)) ? `^${asPattern(found)}` : '[^]';
}
