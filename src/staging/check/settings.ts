// What a team can tell `check` about a Service, in an annotation or in a file. Both have the same keys.
import { z } from 'zod';
import type { Service, ServicePort } from '../../kube/objects.ts';
import { amountOf } from '../../kube/quantity.ts';
import type { Overrides } from '../../probe/placement.ts';
import { headerName, headerText, pattern, requestPath, statuses } from '../../util/request-fields.ts';
import {
  formatVersion,
  mapping,
  oneOf,
  optional,
  optionalList,
  parseUserText,
  readUserFile,
  textOr,
  wholeNumber,
  word,
} from '../../util/user-file.ts';

export const settingsAnnotation = 'faultdrill/check';

const text = z.string().trim();
const objectName = word.regex(/^[a-z0-9][a-z0-9.-]*$/, 'must be the name of an object.');

const duration = text
  .regex(/^\d+(\.\d+)? ?(ms|s|m)?$/i, 'must be a time such as 10 or 10s.')
  .transform((given) => Number.parseFloat(given) * (/ms$/i.test(given) ? 0.001 : /m$/i.test(given) ? 60 : 1))
  .refine((seconds) => seconds >= 0.1 && seconds <= 120, 'must be from 0.1 to 120 seconds.');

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

const forPort = {
  /** Any text is the reason. */
  skip: optional(
    text.transform((given) =>
      /^(false|no|off)$/i.test(given) ? false : given.replace(/^(true|yes|on)$/i, '') || true,
    ),
  ),
  protocol: optional(oneOf(['http', 'https', 'h2c', 'grpc', 'grpcs', 'tls', 'tcp'])),
  path: optional(requestPath),
  headers: optional(
    z
      .record(headerName, textOr(headerText, fromSecret))
      .refine(
        (all) => Object.entries(all).every(([name, value]) => !/^host$/i.test(name) || typeof value === 'string'),
        'must give Host as a text.',
      ),
  ),
  status: optional(statuses),
  body: optional(pattern),
  timeout: optional(duration),
  clientCertificate: optional(objectName),
};
const needsKeys = 'must have keys such as path and status, or be the word skip.';
const orSkip = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess(
    (given) => (typeof given === 'string' && /^(skip)?$/i.test(given.trim()) ? { skip: given && 'true' } : given),
    schema,
  );
const portSettings = orSkip(mapping(forPort, needsKeys));
const serviceSettings = orSkip(mapping({ ...forPort, ports: optional(z.record(word, portSettings)) }, needsKeys));

export type PortSettings = z.output<typeof portSettings>;
export type ServiceSettings = z.output<typeof serviceSettings>;

const quantity = text.refine((given) => amountOf(given) > 0, 'must be a quantity such as 200m or 96Mi.');
const toleration = mapping(
  { key: optional(text), operator: optional(text), value: optional(text), effect: optional(text) },
  'must have keys such as key, operator and effect.',
);
const probe = mapping(
  {
    cpu: optional(quantity),
    memory: optional(quantity),
    runAsUser: optional(wholeNumber(1, 2 ** 31 - 1)),
    tolerations: optional(optionalList(toleration, 50)),
    nodeSelector: optional(z.record(text, text)),
    annotations: optional(z.record(text, text)),
    serviceAccountName: optional(objectName),
    priorityClassName: optional(objectName),
    imagePullSecrets: optional(optionalList(objectName, 20)),
  },
  'must have keys such as cpu and tolerations.',
);

const serviceKey = word.regex(/^([a-z0-9-]+\/)?[a-z0-9-]+$/, 'must be SERVICE or NAMESPACE/SERVICE.');
const needs = 'must have `services`, `probe` or both.';
const config = mapping(
  { format: formatVersion, services: optional(z.record(serviceKey, serviceSettings)), probe: optional(probe) },
  needs,
);

export interface CheckConfig {
  /** By SERVICE or NAMESPACE/SERVICE. */
  services?: Record<string, ServiceSettings>;
  probe?: Overrides;
}

const next = 'Correct it. docs/check.md lists the keys.';

export function readConfig(file: string): CheckConfig {
  const { services, probe } = readUserFile(file, { schema: config, noun: 'configuration', needs, next }).value;
  return { services, probe: probe && withoutUndefined(probe) };
}

/** Throws if the annotation has a mistake. */
export function annotatedSettings({ metadata }: Service): ServiceSettings {
  const given = metadata.annotations?.[settingsAnnotation]?.trim();
  if (!given || /^skip$/i.test(given)) return given ? { skip: true } : {};
  const kind = { schema: serviceSettings, noun: 'annotation', needs: needsKeys, next };
  const { value, describe, refuse } = parseUserText(
    `${metadata.namespace}/${metadata.name} ${settingsAnnotation}`,
    given,
    kind,
  );
  // Otherwise whoever may edit a Service could have any Secret of the probe's namespace sent to it.
  const headers = [value, ...Object.values(value.ports ?? {})].flatMap((each) => Object.values(each.headers ?? {}));
  refuse([
    headers.some((each) => typeof each !== 'string') &&
      describe(['headers'], 'only the --config file may name a Secret for a header.'),
  ]);
  return value;
}

/** The Service's settings from all places. A later one overrides an earlier one. */
export function settingsOf(service: Service, { services = {} }: CheckConfig = {}): ServiceSettings[] {
  const { namespace, name } = service.metadata;
  const keys = [name, `${namespace}/${name}`].filter((key) => Object.hasOwn(services, key));
  return [annotatedSettings(service), ...keys.flatMap((key) => services[key] ?? [])];
}

export function settingsForPort(layers: ServiceSettings[], port?: ServicePort): PortSettings {
  const all = layers.flatMap(({ ports = {}, ...own }) => [
    own,
    ...Object.entries(ports).flatMap(([key, each]) => (key === port?.name || key === `${port?.port}` ? each : [])),
  ]);
  return Object.assign({}, ...all.map(withoutUndefined));
}

function withoutUndefined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
