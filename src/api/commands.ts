import type { KubeObject, Labels } from '../kube/objects.ts';
import { scaled } from '../util/deadline.ts';
import { quote } from '../util/quote.ts';
import type { App, Target } from './app.ts';
import type { ScenarioParams } from './params.ts';
import { type ResolvedTarget, resolveTarget } from './target.ts';
import { toYaml } from './yaml.ts';

/** Joins shell commands, one to a line. */
export const lines = (...commands: string[]): string => commands.join('\n');

/** A command that runs these commands in one shell on the node, and stops at the first that fails. */
export const onNode = (...commands: string[]): string => `faultdrill node -- sh -ec ${quote(commands.join('; '))}`;

/** Like `onNode`, for one node among several. */
export const onNamedNode = (name: string, ...commands: string[]): string =>
  `faultdrill node --name ${name} -- sh -ec ${quote(commands.join('; '))}`;

/** Labels as kubectl's `-l` flag takes them, such as `app=catalog,tier=web`. */
export const labelSelector = (labels: Labels): string =>
  Object.entries(labels)
    .map(([key, value]) => `${quote(key)}=${quote(value)}`)
    .join(',');

/** Writes the shell commands of hints, fixes and shortcuts. Where a name is left out, it is the target's. */
export interface Commands {
  /** `kubectl -n NAMESPACE`. */
  kubectl: string;
  /** The target as kubectl names it, such as `deployment/catalog`. */
  workload: string;
  /** The flag that selects the target's pods, such as `-l app=catalog`. */
  pods: string;
  /** Patches an object such as `service/catalog` with a strategic merge patch or, given a list, a JSON patch. */
  patch: (object: string, change: object) => string;
  /** Patches the pod spec of a workload. */
  patchPod: (spec: object, name?: string) => string;
  /** Patches the main container of a workload. */
  patchContainer: (change: object, name?: string) => string;
  /** Sets fields of the target's port of its Service, or of the first port of another Service. */
  patchPort: (fields: Record<string, string | number>, service?: string) => string;
  /** Replaces the selector of the target's Service. */
  select: (selector: Record<string, string>) => string;
  /** Runs `kubectl set env` on the main container of a workload. */
  setEnv: (assignments: string, name?: string) => string;
  /** Runs `kubectl rollout restart`. */
  restart: (name?: string) => string;
  /** Runs `kubectl rollout status`. */
  awaitRollout: (name?: string) => string;
  /** Applies these objects. */
  apply: (...objects: KubeObject[]) => string;
  /** Edits a file in the repository's `manifests/` with a sed script, commits it and deploys. */
  commit: (file: string, edit: string, message: string) => string;
}

/**
 * Returns the commands for an app's target. Given only the target, it cannot look at the manifests, and assumes the
 * default names and the Service's first port.
 */
export function commandsFor({ kubectl, workspace }: ScenarioParams, given: App | Target): Commands {
  const target: Target & Partial<ResolvedTarget> = 'manifests' in given ? resolveTarget(given) : given;
  const { service = target.name, servicePortIndex = 0 } = target;
  const refer = (name = target.name) => {
    const { kind = 'Deployment', container = name } =
      [target, target.clientRef].find((each) => each?.name === name) ?? {};
    return { kind, container, workload: `${kind.toLowerCase()}/${name}` };
  };
  const patch = (object: string, change: object): string =>
    `${kubectl} patch ${object}${Array.isArray(change) ? ' --type json' : ''} -p ${quote(JSON.stringify(change))}`;
  const patchPod = (spec: object, name?: string): string =>
    patch(refer(name).workload, refer(name).kind === 'Pod' ? { spec } : { spec: { template: { spec } } });
  return {
    kubectl,
    workload: refer().workload,
    pods: `-l ${labelSelector(target.selector ?? { app: target.name })}`,
    patch,
    patchPod,
    patchContainer: (change, name) => patchPod({ containers: [{ name: refer(name).container, ...change }] }, name),
    patchPort(fields, name = service) {
      const port = `/spec/ports/${name === service ? servicePortIndex : 0}`;
      const steps = Object.entries(fields).map(([field, value]) => ({ op: 'add', path: `${port}/${field}`, value }));
      return patch(`service/${name}`, steps);
    },
    select: (selector) => patch(`service/${service}`, [{ op: 'replace', path: '/spec/selector', value: selector }]),
    setEnv: (assignments, name) =>
      `${kubectl} set env ${refer(name).workload} -c ${refer(name).container} ${assignments}`,
    restart: (name) => `${kubectl} rollout restart ${refer(name).workload}`,
    awaitRollout: (name) => `${kubectl} rollout status ${refer(name).workload} --timeout ${scaled(90)}s`,
    apply: (...objects) => `${kubectl} apply -f - <<'END'\n${objects.map(toYaml).join('---\n')}END`,
    commit: (file, edit, message) =>
      lines(
        `cd ${quote(workspace)}`,
        // With a suffix, the same command works with GNU's sed and with macOS's.
        `sed -i.bak ${quote(edit)} manifests/${file}`,
        `git commit -am ${quote(message)}`,
        `${kubectl} apply -f manifests/`,
      ),
  };
}
