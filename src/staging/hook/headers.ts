// A hook's file is committed, so a credential that the settings spell out is replaced by a reference to a Secret.

import type { Question } from '../../traffic/question.ts';
import { UsageProblem } from '../../util/problem.ts';
import { credentialsOf, isCredentialHeader } from '../check/credentials.ts';
import type { CheckOptions } from '../check/options.ts';

export const headersSecret = 'faultdrill-check-headers';

/** `keys` are those that the Secret must have. Each holds the whole value of a header. */
export function withoutCredentials(given: CheckOptions): { options: CheckOptions; keys: string[] } {
  const [options, keys] = [structuredClone(given), [] as string[]];
  const convert = ({ path, send, headers = {} }: Partial<Question>, ...place: string[]) => {
    if (credentialsOf({ path, send }).length > 0)
      throw new UsageProblem(
        `The ${send ? 'text to send' : 'path'} for ${place.join(':')} has a credential in it, and anyone who reads the hook's file would see that.`,
        'Send it in a header, or choose a path that needs none.',
      );
    for (const [name, value] of Object.entries(headers)) {
      if (!isCredentialHeader(name, value)) continue;
      const key = [...place, name.toLowerCase()].join('.').replaceAll('/', '_');
      headers[name] = { secretKeyRef: { name: headersSecret, key } };
      keys.push(key);
    }
  };
  convert(options, '--path');
  for (const [service, settings] of Object.entries(options.config?.services ?? {})) {
    convert(settings, service);
    for (const [port, each] of Object.entries(settings.ports ?? {})) convert(each, service, port);
  }
  for (const [index, each] of (options.config?.checks ?? []).entries())
    convert(each, each.service, `check-${index + 1}`);
  return { options, keys };
}
