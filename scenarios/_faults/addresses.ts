import {
  type App,
  type Fault,
  isKind,
  type Keyed,
  lines,
  liveEnvironment,
  quote,
  referencesOf,
  requires,
  resolveTarget,
  type ScenarioParams,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { podTemplateOf, restartPods } from './pod-template.ts';
import type { PortableFault } from './portable.ts';
import { typoOf } from './typo.ts';

/** A setting that has the address of one of the app's other Services. */
interface Address {
  /** Such as "the variable DB_HOST". */
  place: string;
  text: string;
}

/** Finds the first setting in which a Service's name is used as a host, and returns it with that name misspelt. */
function misspelt<T extends Address>(settings: T[], app: App, { draw }: ScenarioParams) {
  const { service: own } = resolveTarget(app);
  const services = app.manifests.filter((object) => isKind(object, 'Service')).map(({ metadata }) => metadata.name);
  const found = settings.flatMap((setting) =>
    // A Service of another namespace is known by its full name.
    [...services, ...(setting.text.match(/[a-z][a-z\d-]{0,62}(?=\.[a-z\d-]+\.svc)/g) ?? [])].flatMap((service) => {
      const isHostSetting = /host|addr|server|service|endpoint/i.test(setting.place);
      const pattern = new RegExp(
        `(?<=//|@)${service}(?![\\w-]|:[^\\d])|(?<![\\w./-])${service}(?=:\\d|\\.[\\w-]+\\.svc)${isHostSetting ? `|^${service}$` : ''}`,
        'g',
      );
      const typo = typoOf(service, draw);
      const wrong = setting.text.replace(pattern, typo);
      return service === own || wrong === setting.text ? [] : [{ ...setting, service, typo, wrong }];
    }),
  );
  return found[0];
}

function addressFault(
  app: App,
  params: ScenarioParams,
  { place, service, typo }: Address & { service: string; typo: string },
) {
  const { kind, name, container, kubectl, workload, pods } = podTemplateOf(app, params);
  return {
    hop: 'dns',
    symptom: `${name} could not reach what it depends on`,
    shortcuts: [],
    hints: [
      {
        text: `Read what the pods of ${kind} ${name} say when they start, and when a request fails.`,
        run: `${kubectl} logs ${pods} --all-containers --ignore-errors --tail 10`,
      },
      {
        text: `${name} depends on another part of the app. Compare the addresses in its settings with the Services that exist.`,
        run: lines(`${kubectl} describe ${workload}`, `${kubectl} get services`),
      },
      {
        text: `Container ${container} gets the host name ${typo} from ${place}. The Service is called ${service}, so the name does not resolve.`,
      },
    ],
    lesson: {
      cause: `${kind} ${name} got the host name ${typo} from ${place}, where Service ${service} was meant.`,
      blindSpot: `To Kubernetes, an address in a setting is only text. Service ${service} and its pods were healthy all the time.`,
      prevention:
        'Write the name of a Service and the settings that use it from one value, and test a real request after each deploy.',
      docs: docsAt('concepts/services-networking/dns-pod-service'),
    },
  } satisfies Partial<Fault>;
}

const addressOf = {
  level: 'intermediate',
  topics: ['dns', 'configuration'],
  target: 'workload',
  layer: 'pod',
} satisfies Partial<PortableFault>;

export const wrongHostVariable: PortableFault = {
  ...addressOf,
  id: 'wrong-host-variable',
  make(app, params) {
    const { healthy, inWorkload, setContainerField } = podTemplateOf(app, params);
    const variables = (healthy.env ?? []).map(({ name, value = '' }, index) => ({
      place: `the variable ${name}`,
      text: value,
      index,
    }));
    const found = misspelt(variables, app, params);
    requires(found, 'a variable that has the address of another Service');
    return {
      ...inWorkload,
      ...addressFault(app, params, found),
      breakManifests: (manifests) =>
        void Object.assign(manifests.container().env?.[found.index] ?? {}, { value: found.wrong }),
      present: async (context) =>
        (await liveEnvironment(context))[healthy.env?.[found.index]?.name ?? ''] === found.wrong,
      fixes: [
        {
          title: `Correct ${found.place}`,
          run: setContainerField(['env', found.index, 'value'], found.text),
          tradeoff: 'The pods are replaced, and no second name for the Service is left to explain.',
        },
      ],
    };
  },
};

export const wrongHostInConfig: PortableFault = {
  ...addressOf,
  id: 'wrong-host-in-config',
  isAlone: true,
  make(app, params) {
    const { kind, name, template, kubectl, newPods } = podTemplateOf(app, params);
    const settings = referencesOf(template).flatMap((reference) => {
      const object = app.manifests.find((each) => isKind(each, 'ConfigMap') && each.metadata.name === reference.name);
      return Object.entries(
        (reference.kind === 'ConfigMap' && !object?.immutable && (object as Keyed | undefined)?.data) || {},
      )
        .filter(([key]) => reference.keys.length === 0 || reference.keys.includes(key))
        .map(([key, text]) => ({
          place: `the key ${key} of ConfigMap ${reference.name}`,
          text,
          key,
          configMap: reference.name,
        }));
    });
    const found = misspelt(settings, app, params);
    requires(found, 'a ConfigMap that has the address of another Service');
    const { configMap, key, text, wrong } = found;
    return {
      ...addressFault(app, params, found),
      culprits: [{ kind: 'ConfigMap', name: configMap }],
      repairs: [{ kind, name }],
      breakManifests(manifests) {
        Object.assign(manifests.get('ConfigMap', configMap).data ?? {}, { [key]: wrong });
        restartPods(manifests);
      },
      present: async ({ kube }) => (await kube.get('ConfigMap', configMap))?.data?.[key] === wrong,
      fixes: [
        {
          title: `Correct ${found.place}, and replace the pods`,
          run: lines(
            `${kubectl} patch configmap/${configMap} -p ${quote(JSON.stringify({ data: { [key]: text } }))}`,
            newPods,
          ),
          tradeoff: 'Most programs read their settings only when they start, so the edit alone would change nothing.',
        },
      ],
    };
  },
};
