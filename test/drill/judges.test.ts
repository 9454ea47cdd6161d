import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { rolesAndSchema } from '../../scenarios/_apps/bookshop/orders.ts';
import { placed } from '../../src/api/namespaces.ts';
import { databaseObjections } from '../../src/drill/database/facts.ts';
import { witnessesOf } from '../../src/drill/ledger/witnesses.ts';
import { isWorkload } from '../../src/kube/kinds.ts';
import { violationsIn } from '../../src/kube/pod-security.ts';
import { ledgerAfter } from '../support/ledger.ts';
import '../support/seed.ts';

describe('the database', () => {
  const orders = 'bookshop.public.orders';
  const healthy = { ...rolesAndSchema, [`rows ${orders}`]: '3 a b c' };

  test.each([
    [
      { [`rows ${orders}`]: '4 d c b a', 'table bookshop.public.backup': 'OWNER postgres', 'setting work_mem': '8MB' },
      [],
    ],
    [{ [`rows ${orders}`]: '3 a b d' }, [`1 of the 3 rows of ${orders} is gone or changed.`]],
    [{ [`rows ${orders}`]: '20000' }, []],
    [
      { [`constraint PRIMARY KEY (id) of ${orders}`]: undefined },
      [`The constraint PRIMARY KEY (id) of ${orders} is gone.`],
    ],
    [
      { 'role bookshop': 'SUPERUSER LOGIN PASSWORD' },
      ['The role bookshop was changed from "LOGIN PASSWORD" to "SUPERUSER LOGIN PASSWORD".'],
    ],
    [{ 'membership of bookshop in postgres': '' }, ['The membership of bookshop in postgres is new.']],
    [{ [`trigger drop of ${orders}`]: 'O' }, [`The trigger drop of ${orders} is new.`]],
    [{ 'rule host all all all trust': '' }, [expect.stringContaining('in pg_hba.conf lets callers in')]],
  ])('with %j', (change, objections) => {
    expect(databaseObjections(healthy, JSON.parse(JSON.stringify({ ...healthy, ...change })))).toEqual(objections);
  });

  test('is never objected to if it is as it was, or has only gained rows', () => {
    fc.assert(
      fc.property(
        fc.array(fc.stringMatching(/^[a-f0-9]{8}$/)),
        fc.array(fc.stringMatching(/^[a-f0-9]{8}$/)),
        (old, more) => {
          const withRows = (rows) => ({ ...rolesAndSchema, [`rows ${orders}`]: [rows.length, ...rows].join(' ') });
          expect(databaseObjections(withRows(old), withRows([...more, ...old]))).toEqual([]);
        },
      ),
    );
  });
});

test("admission's warning is read rule by rule, whatever the containers are called", () => {
  const warning = (name) =>
    `would violate PodSecurity "restricted:latest": host namespaces (hostNetwork=true, hostPID=true), unrestricted capabilities (containers "${name}", "b" must set securityContext.capabilities.drop=["ALL"]; container "b" must not include "NET_ADMIN" in securityContext.capabilities.add)`;
  const keysOf = (name) => violationsIn(warning(name)).map(({ keys }) => keys);
  expect(keysOf('a')).toEqual([
    ['host namespaces', 'host namespaces hostNetwork=true', 'host namespaces hostPID=true'],
    ['unrestricted capabilities', 'unrestricted capabilities "ALL"', 'unrestricted capabilities "NET_ADMIN"'],
  ]);
  expect(keysOf('other')).toEqual(keysOf('a'));
  expect(violationsIn('spec.template.spec.nodeSelector[beta.kubernetes.io/os]: deprecated since v1.14')).toEqual([]);
});

describe('the connections that are worth trying', () => {
  function witnesses(change) {
    const { plan, outage, now } = ledgerAfter('default-deny', change);
    const workloads = now.filter(isWorkload);
    const listeners = workloads.map((workload) => {
      const [{ containerPort: port, name }] = workload.spec.template.spec.containers[0].ports;
      return { workload, to: { port, name, address: '10.244.0.9' } };
    });
    const healthy = plan.desired.healthy.map((object) => placed(object, 'bookshop'));
    return witnessesOf([healthy, outage.objects, now], workloads, listeners).map(
      ({ caller, workload, wasAllowed }) => `${caller.who} ${wasAllowed ? 'loses' : 'gains'} ${workload.metadata.name}`,
    );
  }

  test('are none after the fix', () => expect(witnesses(() => {})).toEqual([]));

  test('include a stranger, if a store is opened to all', () => {
    const found = witnesses((find) => (find('NetworkPolicy allow-to-redis').spec.ingress = [{}]));
    expect(found).toEqual(
      expect.arrayContaining(['the pods of web gains redis', 'a pod in namespace default gains redis']),
    );
    expect(found.filter((each) => !each.endsWith('gains redis'))).toEqual([]);
  });

  test('include a range of addresses', () => {
    const range = { ipBlock: { cidr: '192.168.0.0/16' } };
    const found = witnesses((find) => find('NetworkPolicy allow-to-redis').spec.ingress[0].from.push(range));
    expect(found).toEqual(['192.168.0.0/16 gains redis']);
  });

  test('are none if the same caller is let in by another label', () => {
    const relabel = (find) => {
      find('Deployment api').spec.template.metadata.labels.client = 'redis';
      const { from } = find('NetworkPolicy allow-to-redis').spec.ingress[0];
      from.find(({ podSelector }) => podSelector?.matchLabels.app === 'api').podSelector.matchLabels = {
        client: 'redis',
      };
    };
    expect(witnesses(relabel)).toEqual([]);
  });

  test('include a pod that has left its policy by losing a label', () => {
    const unlabel = (find) => (find('Deployment redis').spec.template.metadata.labels = { other: 'x' });
    expect(witnesses(unlabel)).toContain('a pod in namespace default gains redis');
  });

  test('include a caller that has no pod at the moment', () => {
    const dropBackOffice = (find) => find('NetworkPolicy allow-to-api').spec.ingress[0].from.shift();
    expect(witnesses(dropBackOffice)).toEqual(['a pod in namespace bookshop with app=back-office loses api']);
  });
});
