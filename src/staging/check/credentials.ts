// Finds the credentials in what `check` sends, so that they stay out of a pod's spec and out of a hook's file.
import { isCredential, looksRandom } from '../../secrets/names.ts';
import { credentialsIn } from '../../secrets/parts.ts';
import type { HeaderValue, Question } from '../../traffic/question.ts';

export const isCredentialHeader = (name: string, value: HeaderValue): value is string =>
  typeof value === 'string' &&
  (isCredential(name, value) ||
    credentialsIn(value).length > 0 ||
    (/auth|key|session|token|secret/i.test(name) && value.length >= 4) ||
    (looksRandom(value) && !/^host$/i.test(name)));

/** The texts of a question that have a credential. */
export const credentialsOf = ({ path = '', send, headers = {} }: Partial<Question>): string[] => [
  ...credentialsIn(path),
  // Nobody knows which words of another protocol are a login.
  ...(send ? [send] : []).filter(
    (text) => /auth|pass|login|token|secret/i.test(text) || credentialsIn(text).length > 0,
  ),
  ...Object.entries(headers).flatMap(([name, value]) => (isCredentialHeader(name, value) ? value : [])),
];

/** The names of the Secrets that the probe must mount for these questions. */
export const secretsFor = (questions: Pick<Question, 'clientCertificate' | 'headers'>[]): string[] => [
  ...new Set(
    questions.flatMap(({ clientCertificate = [], headers = {} }) =>
      Object.values(headers)
        .flatMap((value) => (typeof value === 'string' ? [] : value.secretKeyRef.name))
        .concat(clientCertificate),
    ),
  ),
];
