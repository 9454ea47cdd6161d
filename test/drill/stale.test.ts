import { expect, test } from 'vitest';
import { onlyReads } from '../../src/drill/ledger/shells.ts';
import { staleWorkloads } from '../../src/drill/ledger/stale.ts';
import { isWorkload } from '../../src/kube/kinds.ts';
import { containerOf, ledgerAfter } from '../support/ledger.ts';

const at = (seconds) => new Date(Date.UTC(2026, 0, 1) + seconds * 1000).toISOString();
const request = (seconds, verb, resource, name, more = {}) => ({
  ...{ verb, requestURI: more.uri ?? '/', requestReceivedTimestamp: at(seconds), requestObject: more.body },
  objectRef: { resource, name, namespace: 'bookshop', subresource: more.subresource },
});
const exec = (pod, ...words) =>
  request(20, 'get', 'pods', pod, {
    subresource: 'exec',
    uri: `/exec?${new URLSearchParams(words.map((word) => ['command', word]))}`,
  });

/** Each workload has one ready pod, which started at the tenth second. */
function stale(change, requests, nodeCommands = []) {
  const ledger = ledgerAfter('wrong-command', change);
  const pods = ledger.now.filter(isWorkload).map(({ metadata: { name, namespace } }) => ({
    metadata: {
      name: `${name}-0`,
      namespace,
      creationTimestamp: at(10),
      ownerReferences: [{ name, controller: true }],
    },
    status: { conditions: [{ type: 'Ready', status: 'True' }] },
  }));
  return staleWorkloads({ ...ledger, writtenAt: {}, pods, requests, nodeCommands }, () => true).map(
    ({ metadata }) => metadata.name,
  );
}

const comment = (find) => (find('ConfigMap web-nginx').data['nginx.conf'] += '# note\n');
const edit = (seconds) => request(seconds, 'patch', 'configmaps', 'web-nginx');
const nothing = () => {};
const unusualFix = (find) => (containerOf(find('Deployment api')).command = ['node', '/app/main.mjs']);
const mounting = {
  body: { spec: { containers: [], volumes: [{ persistentVolumeClaim: { claimName: 'postgres-data' } }] } },
};

test.each([
  ['the fix alone', nothing, [], []],
  ['a file that is edited after the pod has started', comment, [edit(20)], ['web']],
  ['a file that is edited in the same second', comment, [edit(10.5)], ['web']],
  ['a file that is edited before', comment, [edit(5)], []],
  ['a file that is edited where there is no audit log', comment, undefined, ['web']],
  ['a file that is edited and put back while the pod runs', nothing, [edit(20), edit(30)], []],
  ['a file that was another when the pod started', nothing, [edit(5), edit(30)], ['web']],
  ['a look inside the database', nothing, [exec('postgres-0', 'psql', '-c', 'SELECT 1')], []],
  ['a shell in the database', nothing, [exec('postgres-0', 'bash')], ['postgres']],
  ['a shell in a pod with no volume', nothing, [exec('web-0', 'sh')], []],
  ['the same shell beside a fix that nobody listed', unusualFix, [exec('web-0', 'sh')], ['web']],
  ["a pod that mounts the database's claim", nothing, [request(20, 'create', 'pods', 'mine', mounting)], ['postgres']],
])('%s', (_what, change, requests, names) => {
  expect(stale(change, requests)).toEqual(names);
});

test('a command on a node may have changed what any pod needs, unless it only reads', () => {
  expect(stale(nothing, [], [{ at: at(20), command: 'df -h /var' }])).toEqual([]);
  expect(stale(nothing, [], [{ at: at(20), command: 'crictl rmi --prune' }])).toHaveLength(4);
});

test.each([
  'cat /etc/nginx/nginx.conf',
  "sh -c 'ls /data | head -n 3'",
  "psql -U postgres bookshop -c 'SELECT count(*) FROM orders;'",
  'systemctl status kubelet',
  'curl -s http://api/healthz',
  'iptables -t nat -nL',
])('%s only reads', (line) => expect(onlyReads(line)).toBe(true));

test.each([
  '',
  'bash',
  'psql -U postgres',
  'echo x >/etc/hosts',
  'cat a; rm b',
  'ls $(rm b)',
  'env sed -i s/a/b/ file',
  "sh -c 'ls && rm -r /data'",
  "psql -c 'SELECT 1; DROP TABLE orders'",
  "psql -c 'SELECT pg_reload_conf()'",
  "psql -c '\\du' -c 'ALTER ROLE bookshop SUPERUSER'",
  "psql -c 'SELECT 1' -f other.sql",
  'tail -f x & rm -r y',
  'sort -o a b',
  'find /data -delete',
  'curl -X DELETE http://api/api/orders/1',
  'systemctl restart kubelet',
])('"%s" may change something', (line) => expect(onlyReads(line)).toBe(false));
