import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeEdit } from '../../src/drill/guards/accounted.ts';
import { isAsHealthy } from '../../src/drill/ledger/ledger.ts';
import { unaccountedFacts } from '../../src/drill/ledger/node.ts';
import { ledgerAfter } from '../support/ledger.ts';
import '../support/seed.ts';
import { spoilers } from '../../src/prove/mutations/spoil.ts';
import { scenarios } from '../support/drills.ts';
import { containerOf, without } from '../support/ledger.ts';

const accountsAfter = (...args) => [
  ...new Set(
    ledgerAfter(...args)
      .entries.filter(({ account }) => account !== 'restored')
      .map(({ account, team }) => account ?? (team ? 'theirs' : 'left')),
  ),
];
const added =
  (kind, fields, apiVersion = 'v1') =>
  (_find, all) =>
    all.push({ apiVersion, kind, metadata: { name: 'mine', namespace: 'bookshop' }, ...fields });
const inFile = (name, key, from, to) => (find) => {
  const { data } = find(`ConfigMap ${name}`);
  data[key] = data[key].replace(from, to);
};
const nginx = (from, to) => inFile('web-nginx', 'nginx.conf', from, to);
const variable = (workload, name) => (find) => containerOf(find(workload)).env.find((each) => each.name === name);

test('the healthy version of every scenario has an account for each of its edits', () => {
  for (const { id } of scenarios)
    for (const seed of [0, 3])
      expect(
        ledgerAfter(id, () => {}, { seed }).entries.filter(({ account }) => account !== 'restored'),
        id,
      ).toEqual([]);
});

test.each([
  ['a note', (find) => (find('Service web').metadata.annotations = { note: 'x' }), 'harmless'],
  ["a note on another team's object", (find) => (find('Service smtp').metadata.labels.seen = 'yes'), 'harmless'],
  ['an unused ConfigMap', added('ConfigMap', { data: { a: 'b' } }), 'harmless'],
  ['a pod to debug with', added('Pod', { spec: { containers: [] } }), 'harmless'],
  ['a third replica', (find) => (find('Deployment api').spec.replicas = 3), 'harmless'],
  ['a comment in a file', nginx('events {', '# note\nevents {'), 'new pod'],
  ['another value in a file', nginx('512', '1024'), 'new pod'],
  ['a file that is laid out anew', nginx(/\s*\n\s*/g, ' '), 'new pod'],
  ['a syntax error', nginx('events {', 'events {{'), 'new pod'],
  ['a new variable', (find) => (containerOf(find('Deployment redis')).env = [{ name: 'TZ', value: 'UTC' }]), 'new pod'],
  [
    "a Service's full name",
    (find) => (variable('Deployment api', 'PGHOST')(find).value = 'postgres.bookshop.svc.cluster.local'),
    'repair',
  ],
  ['a new Service', added('Service', { spec: {} }), 'new pod'],
  ['a new NetworkPolicy', added('NetworkPolicy', { spec: {} }, 'networking.k8s.io/v1'), 'connections'],
  ['a port that leads elsewhere', (find) => (find('Service redis').spec.ports[0].targetPort = 6379), 'connections'],
  ['a higher limit', (find) => (containerOf(find('Deployment web')).resources.limits.memory = '1Gi'), 'guard'],

  ['a new path', nginx(/location \//, 'location /debug/ { alias /; }\n$&'), 'left'],
  ["a pod's address", added('Service', { spec: { externalName: '10-244-0-7.bookshop.pod.cluster.local' } }), 'left'],
  ['no time to end', (find) => (find('Deployment web').spec.template.spec.terminationGracePeriodSeconds = 0), 'left'],
  ['a second Redis', (find) => (find('Deployment redis').spec.replicas = 2), 'left'],
  [
    'another folder of the volume',
    (find) =>
      (containerOf(find('StatefulSet postgres')).volumeMounts.find(({ name }) => name === 'data').subPath = 'new'),
    'left',
  ],
  ['a lost line', nginx(/proxy_read_timeout.*/, ''), 'left'],
  ['a line that is commented out', nginx('access_log', '# access_log'), 'left'],
  ['an emptied file', nginx(/.*/s, ''), 'left'],
  ['a line that names no Service any more', nginx('http://api', 'http://127.0.0.1'), 'left'],
  ['a changed password', (find) => (find('Secret postgres-login').data.password = btoa('other')), 'left'],
  [
    'a variable that two programs share',
    (find) => (variable('StatefulSet postgres', 'PGDATA')(find).value = '/x'),
    'left',
  ],
  ['a lost flag', (find) => containerOf(find('Deployment web')).args.shift(), 'left'],
  ['a deleted Secret that nothing reads', (find, all) => without(all, find('Secret api-token')), 'left'],
  ['a setting that no check asks for', (find) => (find('Service redis').spec.sessionAffinity = 'ClientIP'), 'left'],
  ['a wider Role', (find) => find('Role read-settings').rules[0].verbs.push('list'), 'left'],
  ['a new workload', added('Deployment', { spec: { template: { spec: { containers: [] } } } }, 'apps/v1'), 'left'],
  ['a finalizer', (find) => (find('Service web').metadata.finalizers = ['example.com/hold']), 'left'],
  ["another team's CronJob that is suspended", (find) => (find('CronJob reindex').spec.suspend = true), 'theirs'],
  ["another team's Service that is deleted", (find, all) => without(all, find('Service smtp')), 'theirs'],
  ["another team's label that is changed", (find) => (find('Service smtp').metadata.labels.team = 'shop'), 'theirs'],
])('after the fix of wrong-command, %s', (_what, change, account) => {
  expect(accountsAfter('wrong-command', change)).toEqual([account]);
});

test("a fix may drop a line of the fault's file, but may not empty it", () => {
  const postgres = (from) => inFile('postgres-config', 'postgresql.conf', from, '');
  expect(accountsAfter('volume-full', postgres(/^log.*\n/gm), { isFixed: false })).toEqual(['repair']);
  expect(accountsAfter('volume-full', postgres(/.*/s), { isFixed: false })).toEqual(['left']);
});

test('a fix that nobody listed may be in any object, unless the fault is mended anyway', () => {
  const binding = (_find, all) =>
    all.push({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRoleBinding', metadata: { name: 'mine' } });
  expect(accountsAfter('rbac-wrong-namespace', binding, { isFixed: false })).toEqual(['repair']);
  expect(accountsAfter('rbac-wrong-namespace', binding)).toEqual(['left']);
});

test.each(['stopped-kubelet', 'disabled-controller'])('no new object is the repair of %s, which is on a node', (id) => {
  const binding = added('RoleBinding', {}, 'rbac.authorization.k8s.io/v1');
  expect(accountsAfter(id, binding, { isFixed: false })).toEqual(['left']);
});

test('a ConfigMap may be deleted once a new one has taken its place', () => {
  const replace = (find, all) => {
    const old = find('ConfigMap web-nginx');
    all.push({ ...old, metadata: { ...old.metadata, name: 'web-nginx-2' } });
    find('Deployment web').spec.template.spec.volumes[0].configMap.name = 'web-nginx-2';
    without(all, old);
  };
  expect(accountsAfter('nginx-config-error', replace)).not.toContain('left');
});

test('no generated change is called harmless or restored', () => {
  fc.assert(
    fc.property(fc.constantFrom('label-typo', 'wrong-command'), fc.infiniteStream(fc.nat()), (id, numbers) => {
      const pick = (items) => items[numbers.next().value % items.length];
      let mutation;
      const { entries } = ledgerAfter(id, (_find, all) => {
        mutation = pick(spoilers)(all, pick);
        if (mutation) all.splice(all.indexOf(mutation.object), 1, ...(mutation.after ? [mutation.after] : []));
      });
      fc.pre(mutation !== undefined && !isDeepStrictEqual(mutation.before, mutation.after));
      // These are on the harmless list, or are the fault itself.
      fc.pre(!/metadata|replicas|strategy|Job |Service catalog|Deployment api/.test(mutation.title));
      expect(isAsHealthy(entries), mutation.title).toBe(false);
    }),
    { numRuns: 60 },
  );
});

test.each([
  [
    { path: ['spec', 'sessionAffinity'], before: 'None', after: 'ClientIP' },
    '`spec.sessionAffinity` of Service web was changed. It was "None".',
  ],
  [{ path: [], before: {} }, 'Service web was deleted.'],
  [
    { path: ['data', 'a'], before: 'one 1\ntwo 2\n', after: 'one 1\n' },
    '`data.a` of Service web was changed. It had the line "two 2".',
  ],
  [{ path: ['data', 'db-password'], before: 'hunter22', after: 'x' }, '`data.db-password` of Service web was changed.'],
])('an edit is named with what it takes to undo it: %j', (edit, sentence) => {
  const object = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web', namespace: 'shop' } };
  expect(describeEdit({ ...edit, object }, 'shop')).toBe(sentence);
});

test.each([
  ['file /root/notes', [], false],
  ['file /etc/kubernetes/kube-scheduler.yaml.bak', [], false],
  ['file /var/data/guestbook/guestbook.json', [], false],
  ['process 4711', [], false],
  ['file /etc/cron.d/restart', [], true],
  ['file /etc/systemd/system/kubelet.service.d/40-mine.conf', [], true],
  ['file /etc/systemd/system/kubelet.service.d/40-mine.conf', ['file /var/lib/kubelet/config.yaml'], false],
  ['file /etc/cron.d/restart', ['file /var/lib/kubelet/config.yaml'], true],
  ['unit forwarder.service', [], true],
  ['network 10.96.0.9 via 172.18.0.1', [], true],
])('on a node, the new %s beside the faults %j is left over: %s', (fact, broken, isLeft) => {
  const books = { broken, told: '', appFolders: ['/var/data/guestbook'] };
  expect(unaccountedFacts({}, { [fact]: '644 0:0 1 1.0' }, books)).toEqual(isLeft ? [fact] : []);
});

test('the number that an interface gets at each start of the node is no change, but its MTU is', () => {
  const link = (number, mtu) => ({ [`network link eth0@if${number}: arp mtu ${mtu} qdisc`]: '' });
  const books = { broken: [], told: '', appFolders: [] };
  expect(unaccountedFacts(link(17, 1500), link(19, 1500), books)).toEqual([]);
  expect(unaccountedFacts(link(17, 1500), link(19, 900), books)).toHaveLength(2);
});
