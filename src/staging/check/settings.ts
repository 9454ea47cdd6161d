// What a team can tell `check` about a Service, in an annotation or in a file. Both have the same keys.
import { z } from 'zod';
import type { Service, ServicePort } from '../../kube/objects.ts';
import { amountOf } from '../../kube/quantity.ts';
import type { Overrides } from '../../probe/placement.ts';
import { type CheckSetting, checkList, objectName, questionFields } from '../../traffic/schema.ts';
import {
  formatVersion,
  mapping,
  optional,
  optionalList,
  parseUserText,
  readUserFile,
  wholeNumber,
  word,
} from '../../util/user-file.ts';

export const settingsAnnotation = 'faultdrill/check';

const text = z.string().trim();
const forPort = {
  /** Any text is the reason. */
  skip: optional(
    text.transform((given) =>
      /^(false|no|off)$/i.test(given) ? false : given.replace(/^(true|yes|on)$/i, '') || true,
    ),
  ),
  ...questionFields,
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
const needs = 'must have `services`, `checks` or `probe`.';
/** The other keys of an adopted app's file say how to deploy it, which is nothing to `check`. */
const ofAdopt = ['name', 'startSeconds', 'secrets', 'leaveOut', 'add', 'images'];
const config = mapping(
  {
    ...Object.fromEntries(ofAdopt.map((key) => [key, z.unknown().optional()])),
    format: formatVersion,
    services: optional(z.record(serviceKey, serviceSettings)),
    checks: checkList,
    probe: optional(probe),
  },
  needs,
);

export interface CheckConfig {
  /** By SERVICE or NAMESPACE/SERVICE. */
  services?: Record<string, ServiceSettings>;
  checks?: CheckSetting[];
  probe?: Overrides;
}

const next = 'Correct it. docs/check.md lists the keys.';

export function readConfig(file: string): CheckConfig {
  const { services, checks, probe } = readUserFile(file, { schema: config, noun: 'configuration', needs, next }).value;
  return { services, checks, probe: probe && withoutUndefined(probe) };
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

/** The entries of `checks` that are about this port. */
export const checksFor = (
  { metadata }: Service,
  port?: ServicePort,
  { checks = [] }: CheckConfig = {},
): CheckSetting[] =>
  checks.filter(
    (check) =>
      [metadata.name, `${metadata.namespace}/${metadata.name}`].includes(check.service) &&
      check.port === port?.port &&
      (check.protocol === 'udp') === (port.protocol === 'UDP'),
  );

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
