import { type DrillContext, liveTemplate, type Manifests, quote, requires, type ScenarioParams } from 'faultdrill';

/** Replaces a piece of nginx's configuration before it is deployed. */
export function editNginx(manifests: Manifests, from: string, to: string): void {
  const { data = {} } = manifests.get('ConfigMap', 'web-nginx');
  requires(data['nginx.conf']?.includes(from), `an nginx.conf that has \`${from}\``);
  data['nginx.conf'] = data['nginx.conf']?.replace(from, () => to) ?? '';
}

/** The text of every ConfigMap that a new pod of the workload would mount. */
export async function liveConfigText(context: DrillContext, workload: string): Promise<string> {
  const names = (await liveTemplate(context, workload))?.spec.volumes?.flatMap(
    ({ configMap }) => configMap?.name ?? [],
  );
  const maps = await Promise.all((names ?? []).map((name) => context.kube.get('ConfigMap', name)));
  return maps
    .flatMap((map) => Object.values(map?.data ?? {}))
    .join('\n')
    .replace(/^\s*#.*/gm, '');
}

export const liveNginxConfig = (context: DrillContext): Promise<string> => liveConfigText(context, 'web');

/** A command that edits a ConfigMap with a sed script. A person would use `kubectl edit`. */
export const editConfigMap = ({ kubectl }: ScenarioParams, name: string, script: string): string =>
  `${kubectl} get configmap ${name} -o yaml | sed ${quote(script)} | ${kubectl} replace -f -`;
