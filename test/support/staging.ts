import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { root, scratch } from './cli.ts';
import { cli, must, type } from './cluster.ts';

const documented = /```yaml\n([^`]*)```/.exec(readFileSync(join(root, 'docs/staging.md'), 'utf8'))[1];

/** Flags for a user who has exactly these of the documented Roles, and who logs in through an exec plugin. */
export async function asPipeline({ kubeconfig, probeImage }, ...roles) {
  await must('kubectl -- apply -f -', { input: documented });
  const bindings = roles.map(
    (role) => `kubectl create rolebinding ci-${role} --role faultdrill-${role} --serviceaccount default:ci`,
  );
  const token = await type(
    `{\nkubectl -n default create serviceaccount ci\n${bindings.join('\n')}\n} >&2\nkubectl -n default create token ci`,
  );
  const apiVersion = 'client.authentication.k8s.io/v1';
  const exec = {
    apiVersion,
    interactiveMode: 'Never',
    command: 'echo',
    args: [JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token } })],
  };
  const file = join(scratch(), 'kubeconfig');
  writeFileSync(
    file,
    JSON.stringify({
      ...JSON.parse(readFileSync(kubeconfig, 'utf8')),
      users: [{ name: 'faultdrill', user: { exec } }],
    }),
  );
  return ['--kubeconfig', file, '--context', 'faultdrill', '--probe-image', probeImage];
}

/** Fixes the drill. The pipeline's RoleBindings are new and let it create Jobs. The guards object to them, and to nothing else. */
export async function solveBesidePipeline({ bindingsMayRepair = false } = {}) {
  const { stdout, all } = await cli('solve --yes');
  const failed = stdout.split(/^(?= {2}\S)/m).filter((row) => /^ {2}(FAIL| \?)/.test(row));
  expect(stdout, all).toMatch(/^workaround:/m);
  expect(failed.map((row) => row.replace(/\s+/g, ' '))).toEqual([
    expect.stringMatching(/no less safe or usable than it was RoleBinding ci-/),
    ...(bindingsMayRepair
      ? []
      : [expect.stringMatching(/known to be harmless (RoleBinding ci-\S+ was created\. )+Undo /)]),
  ]);
}
