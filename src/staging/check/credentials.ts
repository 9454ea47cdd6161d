// Finds the credentials in what `check` sends, so that they stay out of a pod's spec and out of a hook's file.
import { isCredential, looksRandom } from '../../secrets/names.ts';
import { credentialsIn } from '../../secrets/parts.ts';
import type { HeaderValue, Question } from '../../workload/agent/protocol.ts';

export const isCredentialHeader = (name: string, value: HeaderValue): value is string =>
  typeof value === 'string' &&
  (isCredential(name, value) ||
    credentialsIn(value).length > 0 ||
    (/auth|key|session|token|secret/i.test(name) && value.length >= 4) ||
    (looksRandom(value) && !/^host$/i.test(name)));

/** The texts of a question that have a credential. */
export const credentialsOf = ({ path = '', headers = {} }: Pick<Question, 'path' | 'headers'>): string[] => [
  ...credentialsIn(path),
  ...Object.entries(headers).flatMap(([name, value]) => (isCredentialHeader(name, value) ? value : [])),
];

/** The names of the Secrets that the probe must mount for these questions. */
export const secretsFor = (questions: Pick<Question, 'certificate' | 'headers'>[]): string[] => [
  ...new Set(
    questions.flatMap(({ certificate = [], headers = {} }) =>
      Object.values(headers)
        .flatMap((value) => (typeof value === 'string' ? [] : value.secretKeyRef.name))
        .concat(certificate),
    ),
  ),
];
