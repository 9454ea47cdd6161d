// How a user's file writes a question. `adopt` and `check` read the same keys.
import { z } from 'zod';
import { messageOf } from '../util/problem.ts';
import { mapping, oneOf, optional, optionalList, textOr, wholeNumber, word } from '../util/user-file.ts';
import { isHttp, protocolNames } from './protocols.ts';
import type { ProtocolName } from './request.ts';

const text = z.string().trim();
export const objectName = word.regex(/^[a-z0-9][a-z0-9.-]*$/, 'must be the name of an object.');

const pattern = z.string().check(({ value, issues }) => {
  try {
    new RegExp(value);
  } catch (error) {
    const message = `${messageOf(error)}. Put a \\ before a character such as ( or [.`;
    issues.push({ code: 'custom', input: value, message });
  }
});

const statuses = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(',') : value),
  z.array(wholeNumber(100, 599)).min(1, 'must not be empty.'),
);

const duration = text
  .regex(/^\d+(\.\d+)? ?(ms|s|m)?$/i, 'must be a time such as 10 or 10s.')
  .transform((given) => Number.parseFloat(given) * (/ms$/i.test(given) ? 0.001 : /m$/i.test(given) ? 60 : 1))
  .refine((seconds) => seconds >= 0.1 && seconds <= 120, 'must be from 0.1 to 120 seconds.');

const headerText = z.string().regex(/^[ -~]*$/, 'must be one line of ASCII text.');

const fromSecret = mapping(
  {
    secretKeyRef: mapping(
      { name: objectName, key: text.regex(/^(?!\.\.?$)[\w.-]+$/, "must be a key of the Secret's data.") },
      'must have a name and a key.',
    ),
    prefix: optional(headerText.trim()),
  },
  'must be a text, or have a secretKeyRef.',
);

const protocol = oneOf(
  protocolNames.filter((name) => name !== 'dns' && name !== 'lookup') as [ProtocolName, ...ProtocolName[]],
);

export const questionFields = {
  protocol: optional(protocol),
  path: optional(text.regex(/^\/[!-~]*$/, 'must begin with /, and have spaces and other letters percent-encoded.')),
  headers: optional(
    z
      .record(z.string().regex(/^[\w-]+$/), textOr(headerText, fromSecret))
      .refine(
        (all) => Object.entries(all).every(([name, value]) => !/^host$/i.test(name) || typeof value === 'string'),
        'must give Host as a text.',
      ),
  ),
  status: optional(statuses),
  send: z.string().optional(),
  body: optional(pattern),
  timeout: optional(duration),
  clientCertificate: optional(objectName),
};

const check = mapping(
  { service: word, port: wholeNumber(1, 65_535), ...questionFields, protocol: protocol.default('http') },
  'must have a service and a port.',
).check(({ value, issues }) => {
  const { protocol } = value;
  const fits = {
    path: isHttp(protocol),
    status: isHttp(protocol),
    headers: isHttp(protocol) || protocol.startsWith('grpc'),
    send: ['tcp', 'tls', 'udp'].includes(protocol),
  };
  const stray = Object.entries(fits).find(([key, fit]) => !fit && value[key as keyof typeof fits] !== undefined)?.[0];
  const add = (key: string, message: string) => issues.push({ code: 'custom', input: value, path: [key], message });
  if (stray) add(stray, `has no meaning for the protocol ${protocol}. Remove it, or set \`protocol\`.`);
  if (protocol === 'udp' && !value.send) add('protocol', 'udp needs `send`, with a text that gets an answer.');
});

export const checkList = optionalList(check, 500);

/** One question for a port of a Service. `service` may begin with a namespace. */
export type CheckSetting = z.output<typeof check>;
