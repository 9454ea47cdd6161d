// A container does not have to declare its ports. Its probes, arguments and settings also show where it listens.
import type { Field } from './field.ts';
import type { Graph } from './graph.ts';
import { memoize } from './lookup.ts';
import { handlerPortsOf, type Workload } from './workload.ts';

/** The ports that the workload's arguments, variables, ConfigMaps and annotations give it to listen on. */
export const configuredPorts = memoize((graph: Graph) =>
  memoize(({ manifest, template, containers }: Workload): Set<number> => {
    const named = (fields: Field[]) =>
      fields.flatMap(({ text = '' }) => graph.named('ConfigMap', manifest.namespace, text));
    const all = (path: string) => containers.flatMap(({ field }) => field.all(path));
    const configMaps = named([
      ...all('envFrom.*.configMapRef.name'),
      ...all('env.*.valueFrom.configMapKeyRef.name'),
      ...template.all('spec.volumes.*.configMap.name'),
      ...template.all('spec.volumes.*.projected.sources.*.configMap.name'),
    ]);
    const settings = [
      ...all('env.*').map((each): Setting => [each.at('name').text ?? '', each.at('value').text ?? '']),
      ...[...new Set(configMaps)].flatMap(({ root }) => [...root.at('data').labels]),
      ...template.at('metadata', 'annotations').labels,
      ...containers.map(
        ({ field }): Setting => [
          '',
          field
            .all('command|args.*')
            .map(({ text }) => text)
            .join(' '),
        ],
      ),
      ...all('readinessProbe|livenessProbe|startupProbe.exec').map(
        ({ value }): Setting => ['probe', JSON.stringify(value).replace(/localhost|127\.0\.0\.1/g, '')],
      ),
    ];
    return new Set(portsIn(settings));
  }),
);

export const probedPorts = ({ containers }: Workload): (number | string)[] =>
  containers.flatMap(handlerPortsOf).map(({ port }) => port);

type Setting = [name: string, value: string];

/** ":8080", "0.0.0.0:8080", "http://+:8080", "--port 8080", "listen 8080" and "port: 8080", but not "db:5432". */
const listening =
  /(?:(?<![\w.\])}-])|0\.0\.0\.0|\[::\]|IP[)}]\]?):(\d{2,5})\b|(?:port|listen|bind|addr(?:ess)?|\s-p|\.server)s?["']?[\s=:,]{1,4}["']?(\d{2,5})\b(?!\.\d)/gi;

function portsIn(settings: Setting[]): number[] {
  const names = new Set(settings.map(([name]) => name.toLowerCase()));
  // DB_PORT beside DB_HOST is the port of another server.
  const isRemote = (name: string) =>
    !/^(app|server|http|listen|bind|metrics?)?[_.-]?port$/i.test(name) &&
    ['host', 'hostname'].some((word) => /port$/i.test(name) && names.has(name.toLowerCase().replace(/port$/, word)));
  return settings
    .filter(([name]) => !isRemote(name))
    .flatMap(([name, value]) => [...`${name}=${value}`.matchAll(listening)].map(([, a, b]) => Number(a ?? b)));
}
