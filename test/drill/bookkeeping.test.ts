import { expect, test } from 'vitest';
import { objectChanges } from '../../src/drill/changes/net.ts';
import { versionsOf } from '../../src/kube/kinds.ts';

const object = (kind, name, labels, data = {}) => ({ apiVersion: 'v1', kind, metadata: { name, labels }, data });
const release = (kind, revision, status) =>
  object(kind, `sh.helm.release.v1.shop.v${revision}`, { owner: 'helm', status });

function changes(before, after, culprits = []) {
  const faults = [{ id: 'fault', fields: [], culprits, fixes: [] }];
  const situation = { faults, namespace: 'shop', trafficFlows: true, hide: (value) => value };
  return objectChanges(versionsOf(before, after), situation);
}

test.each(['Secret', 'ConfigMap'])("the %ss in which Helm keeps a release are nobody's change", (kind) => {
  const before = [release(kind, 1, 'superseded'), release(kind, 2, 'deployed')];
  expect(changes(before, [release(kind, 2, 'superseded'), release(kind, 3, 'deployed')])).toEqual([]);
});

test.each([
  ['Secret', 'applyset.kubernetes.io/id'],
  ['ConfigMap', 'cli-utils.sigs.k8s.io/inventory-id'],
  ['ConfigMap', 'kapp.k14s.io/is-app-change'],
])('neither is a %s with the label %s', (kind, label) => {
  expect(changes([], [object(kind, 'record', { [label]: '' })])).toEqual([]);
});

test('neither are the labels with which a tool marks what it has deployed', () => {
  const labels = { 'app.kubernetes.io/managed-by': 'Helm', 'applyset.kubernetes.io/part-of': 'a' };
  expect(changes([object('ConfigMap', 'a')], [object('ConfigMap', 'a', labels)])).toEqual([]);
});

test('neither is what the controller writes when it binds a volume', () => {
  const volume = (resourceVersion, annotations) => ({
    ...{ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'a', annotations } },
    spec: { claimRef: { name: 'data', resourceVersion } },
  });
  expect(changes([volume('1')], [volume('2', { 'pv.kubernetes.io/bound-by-controller': 'yes' })])).toEqual([]);
});

test('the records that hold a fault are a part of its fix, and so is what the tool deployed', () => {
  const culprits = [
    { kind: 'Secret', name: 'sh.helm.release.*' },
    { kind: 'ConfigMap', name: 'a' },
  ];
  const before = [release('Secret', 2, 'pending-upgrade'), object('ConfigMap', 'a')];
  const after = [release('Secret', 3, 'deployed'), object('ConfigMap', 'a', undefined, { key: 'value' })];
  expect(changes(before, after, culprits).map(({ fault }) => fault)).toEqual(['fault', 'fault', 'fault']);
});

test("a record's label does not make the change of another object free", () => {
  const labelled = object('ConfigMap', 'a', { 'applyset.kubernetes.io/id': '' }, { key: 'value' });
  const after = [labelled, object('Secret', 'b', { owner: 'helm' })];
  expect(changes([object('ConfigMap', 'a')], after)).toMatchObject([{ costsPoints: true }, { costsPoints: true }]);
});
