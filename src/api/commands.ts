// Writers of the shell commands in hints, fixes and shortcuts.

import type { KubeObject } from '../kube/objects.ts';
import { scaled } from '../util/deadline.ts';
import { quote } from '../util/quote.ts';
import type { ScenarioParams, Target } from './scenario.ts';
import { toYaml } from './yaml.ts';

export const lines = (...commands: string[]): string => commands.join('\n');

export function commandsFor({ kubectl, workspace }: ScenarioParams, target: Target) {
  const workload = `${target.kind.toLowerCase()}/${target.name}`;
  /** A strategic merge patch or, given a list, a JSON patch. */
  const patch = (object: string, change: object): string =>
    `${kubectl} patch ${object}${Array.isArray(change) ? ' --type json' : ''} -p ${quote(JSON.stringify(change))}`;
  const patchPod = (spec: object, name = target.name): string =>
    patch(`deployment/${name}`, { spec: { template: { spec } } });
  return {
    kubectl,
    workload,
    patch,
    patchPod,
    patchContainer: (change: object, name = target.name): string =>
      patchPod({ containers: [{ name, ...change }] }, name),
    /** Sets fields of a Service's first port. */
    patchPort: (fields: Record<string, string | number>, service = target.name): string =>
      patch(
        `service/${service}`,
        Object.entries(fields).map(([field, value]) => ({ op: 'add', path: `/spec/ports/0/${field}`, value })),
      ),
    select: (selector: Record<string, string>): string =>
      patch(`service/${target.name}`, [{ op: 'replace', path: '/spec/selector', value: selector }]),
    setEnv: (assignments: string, name = target.name): string =>
      `${kubectl} set env deployment/${name} -c ${name} ${assignments}`,
    restart: (name = target.name): string => `${kubectl} rollout restart deployment/${name}`,
    awaitRollout: (name = target.name): string =>
      `${kubectl} rollout status deployment/${name} --timeout ${scaled(90)}s`,
    apply: (...objects: KubeObject[]): string =>
      `${kubectl} apply -f - <<'END'\n${objects.map(toYaml).join('---\n')}END`,
    /** Edits a file in the repository with sed, commits and deploys. */
    commit: (file: string, edit: string, message: string): string =>
      lines(
        `cd ${quote(workspace)}`,
        // The suffix makes one spelling work with both GNU's and macOS's sed.
        `sed -i.bak ${quote(edit)} manifests/${file}`,
        `git commit -am ${quote(message)}`,
        `${kubectl} apply -f manifests/`,
      ),
  };
}
