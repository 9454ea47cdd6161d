// Reads the folder that `adopt` wrote.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { closest } from 'fastest-levenshtein';
import type { OwnImage } from '../../api/scenario.ts';
import { readManifests } from '../../api/yaml.ts';
import type { KubeObject, Service, ServicePort } from '../../kube/objects.ts';
import { replacing } from '../../secrets/encodings.ts';
import { mapFields, type ValueField } from '../../secrets/fields.ts';
import { type Private, privateName, privatePrefix, readPrivate } from '../../secrets/private-file.ts';
import type { CheckSetting } from '../../traffic/schema.ts';
import { UsageProblem } from '../../util/problem.ts';
import type { UserFile } from '../../util/user-file.ts';
import { imagesIn, isNamedBy, servicesIn } from './objects.ts';
import { mapChecks, readSettings, type Settings, settingsName } from './settings.ts';
import { readTrials, type TrialResult, trialsName } from './trials.ts';

export const manifestsName = 'manifests.yaml';

/** A port of a Service, with every request that it must answer. */
export interface CheckedPort {
  /** Such as `shop/web:80`. */
  id: string;
  service: Service;
  port: ServicePort;
  requests: CheckSetting[];
}

export interface AdoptedApp {
  name: string;
  objects: KubeObject[];
  ports: CheckedPort[];
  images: OwnImage[];
  startSeconds?: number;
  results: TrialResult[];
  allowNetwork: boolean;
  /** Takes the real secrets out of a text that is to be written into the folder. */
  shareable(text: string): string;
}

export function readAdopted(folder: string): AdoptedApp {
  const settings = readSettings(join(folder, settingsName));
  const trials = readTrials(folder);
  if (!trials || !existsSync(join(folder, manifestsName)))
    throw new UsageProblem(
      `${folder} has no ${trials ? manifestsName : trialsName} that can be read.`,
      'Run `faultdrill adopt` again.',
    );
  const { name, startSeconds, leaveOut } = settings.value;
  const all = readManifests(join(folder, manifestsName));
  const own = readPrivate(folder);
  const objects = withPrivateTexts(
    all.filter((object) => !leaveOut.some((entry) => isNamedBy(object, entry))),
    own,
    settings.value.secrets === 'real' && !own.isReal ? ['the real values of its secrets'] : [],
    folder,
  );
  const pairs = Object.entries(own.texts);
  const checks = mapChecks(settings.value.checks, replacing(pairs, { wholeWords: true }));
  const images = imagesIn(objects).map((image) => {
    const archive = trials.archives[image];
    return { name: image, archive: archive && resolve(folder, archive) };
  });
  return {
    ...{ name, objects, images, startSeconds, results: trials.results, allowNetwork: own.allowNetwork ?? false },
    ports: checkedPorts({ ...settings, value: { ...settings.value, checks } }, objects),
    shareable: replacing(
      pairs.map(([shared, real]) => [real, shared]),
      { wholeWords: true },
    ),
  };
}

/** Puts back what the private file has. It throws if the app needs more, or if anything is `missing` already. */
function withPrivateTexts(shared: KubeObject[], { texts }: Private, missing: string[], folder: string): KubeObject[] {
  const restore = ({ stored, text, place }: ValueField) => {
    if (Object.hasOwn(texts, stored)) return texts[stored] as string;
    if (text.startsWith(privatePrefix)) missing.push(place);
    return stored;
  };
  const objects = shared.map((object) => Object.assign(object, mapFields(object, restore)));
  if (missing.length === 0) return objects;
  throw new UsageProblem(
    `This app needs what is not shared, and ${join(folder, privateName)} does not have it: ${missing.join(', ')}.`,
    'Run `faultdrill adopt` on the app yourself, or get that file from whoever did. Do not commit it.',
  );
}

/** Finds the port of each check among the objects, and throws with the line of each check that has none. */
export function checkedPorts({ value, describe, refuse }: UserFile<Settings>, objects: KubeObject[]): CheckedPort[] {
  const services = servicesIn(objects);
  const fullName = ({ metadata }: Service) => `${metadata.namespace}/${metadata.name}`;
  const ports = new Map<string, CheckedPort>();
  const add = (request: CheckSetting, index: number) => {
    const mistake = (key: string, message: string) => describe(['checks', index, key], message);
    const [service, twin] = services.filter((each) => [fullName(each), each.metadata.name].includes(request.service));
    const [namespace, name] = [request.service.split('/').at(-2), request.service.split('/').at(-1) ?? ''];
    const isLeftOut = value.leaveOut.some((entry) =>
      isNamedBy({ apiVersion: 'v1', kind: 'Service', metadata: { name, namespace: namespace ?? entry.at(-3) } }, entry),
    );
    if (!service && isLeftOut) return undefined;
    if (!service)
      return mistake(
        'service',
        `the app has no Service ${request.service}.${services.length > 0 ? ` Did you mean ${closest(request.service, services.map(fullName))}?` : ''}`,
      );
    if (twin) return mistake('service', `write ${fullName(service)} or ${fullName(twin)}, because both exist.`);
    const protocol = request.protocol === 'udp' ? 'UDP' : 'TCP';
    const offered = (service.spec.ports ?? []).filter((each) => (each.protocol ?? 'TCP') === protocol);
    const port = offered.find((each) => each.port === request.port);
    if (!port)
      return mistake(
        'port',
        `Service ${request.service} has no ${protocol} port ${request.port}. It has ${offered.map((each) => each.port).join(', ') || 'none'}.`,
      );
    const id = `${fullName(service)}:${port.port}${protocol === 'UDP' ? '/udp' : ''}`;
    ports.set(id, { id, service, port, requests: [...(ports.get(id)?.requests ?? []), request] });
    return undefined;
  };
  refuse(value.checks.map(add));
  return [...ports.values()];
}
