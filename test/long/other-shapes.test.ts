import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, scratch } from '../support/cli.ts';
import { cli, must, onCluster, report, share, type } from '../support/cluster.ts';

function folderFor(app, fault) {
  const folder = scratch({
    'scenario.ts': `import { scenarioOf } from './scenarios.ts';\nexport default scenarioOf('${app}', '${fault}');`,
  });
  cpSync(join(root, 'test/fixtures/other-shapes'), folder, { recursive: true });
  return folder;
}

const portable = [
  'labelTypo',
  'selectorMismatch',
  'missingNamedPort',
  'wrongReadinessProbe',
  'selectorTooWide',
  'quotaInitContainer',
  'mutatingPolicy',
  'deadWebhook',
  'droppedPackets',
  'missingScheduler',
  'stoppedKubelet',
];

onCluster('apps of another shape, with other programs', () => {
  test.each(['wrongPort', ...share(portable)])('the fault %s proves on Traefik', async (fault) => {
    const { stdout, all } = await cli([
      'prove',
      '--json',
      '--share',
      '0',
      '--drill',
      'default',
      '--yes',
      '--scenarios',
      folderFor('gateway', fault),
    ]);
    expect(JSON.parse(stdout), all).toMatchObject({ ok: true, fixesAccepted: 1 });
  });

  test("a StatefulSet that keeps connections open is solved, until another team's object is changed", async () => {
    const failing = async () => (await report()).checks.filter(({ status }) => status !== 'pass');
    await must(['start', 'other', '--scenarios', folderFor('mail', 'wrongPort')]);
    expect(
      await type('kubectl get gateways.mesh.example.com,gateways.routing.example.com -o jsonpath={.items[*].spec}'),
    ).toBe('{"servers":1} {"listeners":2}');
    await must('solve --yes');
    expect(await failing()).toEqual([]);

    for (const [object, change, undo] of [
      ['secret/signing-key', { stringData: { key: 'another' } }, { stringData: { key: 'not-a-real-key' } }],
      ['gateways.routing.example.com/main', { spec: { listeners: 3 } }, { spec: { listeners: 2 } }],
      ['networkpolicy/closed', { spec: { ingress: [{}] } }, { spec: { ingress: null } }],
    ]) {
      const patch = (body) => must(['kubectl', '--', 'patch', object, '--type', 'merge', '-p', JSON.stringify(body)]);
      await patch(change);
      expect(await failing()).toMatchObject([
        { id: 'kept', evidence: expect.stringContaining(`${object.split('/')[1]} belongs`) },
      ]);
      await patch(undo);
    }
    expect(await failing()).toEqual([]);
  });
});
