// Finds the Services that are named by their DNS names.
import { isSensitive } from '../../../secrets/names.ts';
import { mapCredentials } from '../../../secrets/parts.ts';
import type { Field } from '../model/field.ts';
import type { Part, Referent } from './reference.ts';

/** NAME, NAME.NAMESPACE or NAME.NAMESPACE.svc, with or without the cluster's domain. */
function serviceAt(host: string): Referent | undefined {
  const [, name, namespace, suffix] =
    /^([a-z][a-z\d-]*)(?:\.([a-z\d-]+)(\.svc(?:\.[a-z\d.-]*)?)?)?$/.exec(host.toLowerCase()) ?? [];
  // A name such as example.com has the form NAME.NAMESPACE too.
  const isDomain =
    !suffix && /^([a-z]{2}|com|org|net|dev|app|edu|gov|cloud|local|internal|test|example)$/.test(namespace ?? '');
  return name && name !== 'localhost' ? { name, namespace, onlyIfPresent: isDomain, isAddress: true } : undefined;
}

const usualPorts: Record<string, number> = { http: 80, ws: 80, https: 443, wss: 443 };

/** URLs, and HOST:PORT, alone, in a list, or after an option's "=". */
function addressesInText(field: Field): Referent[] {
  const { text = '' } = field;
  if (!text.includes(':') || text.length > 2000 || text.includes('\n')) return [];
  // A password may have any character, and so look like an address.
  return mapCredentials(text.replace(/:\/\/(?:(?!:\/\/)\S)*@/g, '://'), () => '-')
    .split(/[\s,;=]+/)
    .flatMap((word) => {
      const [, scheme, host = '', written, rest = ''] =
        /^(?:([a-z][\w+:.-]*?):\/\/\/?(?:[^@/]*@)?)?([\w.-]+)(?::(\d{2,5}))?([/?].*)?$/i.exec(word) ?? [];
      const target = serviceAt(host);
      // Without a scheme, "redis:7" and "registry:5000/app" are images.
      if (!target || (!scheme && (Number(written ?? 0) < 50 || rest))) return [];
      const value = Number(written) || usualPorts[scheme?.toLowerCase() ?? ''];
      const parts: Part[] = value ? [{ name: 'addressPort', value, at: field, isImplied: !written }] : [];
      return { ...target, parts, at: field };
    });
}

/** Settings such as DB_HOST and DB_PORT, which make one address. A name with no port is followed too. */
function hostsAndPorts(settings: Map<string, Field>): Referent[] {
  return [...settings].flatMap(([key, at]) => {
    const prefix = /^(.+[_.-])host(?:name)?$/i.exec(key)?.[1];
    const target = prefix && serviceAt(at.text ?? '');
    if (!target) return [];
    const port = settings.get(`${prefix}PORT`) ?? settings.get(`${prefix}port`);
    const parts: Part[] = typeof port?.port === 'number' ? [{ name: 'addressPort', value: port.port, at: port }] : [];
    return { ...target, parts, at };
  });
}

export const addressesIn = {
  arguments: ({ items }: Field): Referent[] =>
    items.flatMap((each, index) => {
      const option = /^--?([\w.-]+)=/.exec(each.text ?? '') ?? /^--?([\w.-]+)$/.exec(items[index - 1]?.text ?? '');
      return isSensitive(option?.[1] ?? '') ? [] : addressesInText(each);
    }),
  variable: (variable: Field): Referent[] =>
    isSensitive(variable.at('name').text ?? '') ? [] : addressesInText(variable.at('value')),
  hostAndPort: (env: Field): Referent[] =>
    hostsAndPorts(new Map(env.items.map((each) => [each.at('name').text ?? '', each.at('value')]))),
  configMap(data: Field): Referent[] {
    const settings = new Map(data.keys.filter((key) => !isSensitive(key)).map((key) => [key, data.at(key)]));
    return [...[...settings.values()].flatMap(addressesInText), ...hostsAndPorts(settings)];
  },
};

/** Istio reads a host with no dot as a Service of the rule's own namespace. */
export function istioHost(destination: Field): Referent[] {
  const [at, port, subset] = [destination.at('host'), destination.at('port', 'number'), destination.at('subset')];
  const target = serviceAt(at.text ?? '');
  const parts: Part[] = [
    ...(port.port ? [{ name: 'port', value: port.port, at: port } as const] : []),
    ...(subset.text ? [{ name: 'subset', value: subset.text, at: subset } as const] : []),
  ];
  return target ? [{ ...target, isAddress: target.namespace !== undefined, parts, at }] : [];
}

/** NAME or NAMESPACE/NAME. "mesh" stands for every sidecar. */
export function namespacedName({ text = '' }: Field): Referent[] {
  const [name, namespace] = text.split('/').reverse();
  return text === 'mesh' ? [] : [{ name, namespace }];
}
