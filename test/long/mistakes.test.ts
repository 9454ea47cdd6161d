import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, engine, must, node, onCluster, share } from '../support/cluster.ts';
import { editedScaffold, lineOf } from '../support/scaffold.ts';

const withField = (code) => ['scenario.ts', '    symptoms:', `    ${code},\n    symptoms:`];

/** Each has the file to edit, a text and its replacement, and the cause. The line of the mistake contains MARK. */
const always = [
  ['an exception in a hook', ...withField("async inject() { throw new Error('MARK'); }"), 'faults[0].inject: MARK'],
  [
    'a field that the API server does not know',
    'app.yaml',
    'apiVersion: v1\nkind: ConfigMap\n',
    'apiVersion: v1 # MARK\nkind: ConfigMap\ndta: {}\n',
    'unknown field "dta"',
  ],
];
const others = [
  [
    'a patch for an object that does not exist',
    ...withField("async inject({ kube }) { await kube.patch('Service', 'MARK', {}); }"),
    'services "MARK" not found',
  ],
  [
    'a node command that fails',
    ...withField("async beforeWorkloads({ node }) { await node('MARK'); }"),
    'MARK: not found',
  ],
  ['a shell command that fails', ...withField("async inject({ sh }) { await sh('MARK'); }"), 'MARK: command not found'],
  [
    'an exception in `present`',
    'scenario.ts',
    'present: sendsToClosedPort',
    'present: async () => MARK',
    'faults[0].present: ReferenceError',
  ],
  [
    'an exception in a check',
    'scenario.ts',
    ' clusterIp(route),',
    ' { ...clusterIp(route), observe: async () => MARK },',
    'check cluster-ip.observe: ReferenceError',
  ],
];

onCluster("an author's mistake that shows only on a cluster", () => {
  async function startOnUsedCluster(folder) {
    await must('setup --yes');
    const clusterId = () => engine('inspect', '--format', '{{.Id}}', node);
    const before = await clusterId();
    const { exitCode, stderr } = await cli(['start', 'mine', '--scenarios', folder]);
    expect([exitCode, await clusterId()], stderr).toEqual([2, before]);
    expect(stderr).not.toMatch(/Replacing|doctor/);
    return stderr;
  }

  test.each([...always, ...share(others)])(
    '%s exits 2 with its place, and keeps the cluster',
    async (_what, name, from, to, cause) => {
      const folder = editedScaffold('mine', { [name]: [from, to] });
      const stderr = await startOnUsedCluster(folder);
      expect(stderr).toContain(`${join(folder, name)}:${lineOf(join(folder, name), 'MARK')}: `);
      expect(stderr).toContain(cause);
    },
  );

  test('a guard that throws makes verify and prove exit 2', async () => {
    const [name, from, to] = withField(
      "checks: [{ id: 'mine', title: 'Mine', kind: 'guard', observe: async () => MARK }]",
    );
    const folder = editedScaffold('mine', { [name]: [from, to] });
    const place = `${join(folder, name)}:${lineOf(join(folder, name), 'MARK')}: `;
    await must(['start', 'mine', '--scenarios', folder]);
    for (const command of ['solve --yes', 'verify', `prove --share 0 --drill default --yes --scenarios ${folder}`]) {
      const { exitCode, stdout } = await cli(`${command} --json`);
      expect([exitCode, stdout], command).toEqual([2, expect.stringContaining(place)]);
    }
  });
});
