import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { cli, must, onCluster, onNode, report, start, type, verdict } from '../support/cluster.ts';
import { step } from '../support/step.ts';

const apply = (items) =>
  must('kubectl -- apply -f -', { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });

onCluster('a drill with three nodes', () => {
  let status;
  beforeAll(async () => {
    status = await start('untolerated-taint');
  });

  describe('enforces NetworkPolicy as Kubernetes documents it', () => {
    /** The server shares a node with `near`. `far` and `other` are on another node, and `other` is in another namespace. */
    const places = {
      server: ['one', 1, { role: 'server' }],
      near: ['one', 1, { role: 'client' }],
      far: ['one', 2, { role: 'client', far: 'yes' }],
      other: ['two', 2, { role: 'client' }],
    };
    const address = {};

    beforeAll(async () => {
      const pods = Object.entries(places).map(([name, [namespace, node, labels]]) => ({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name, namespace, labels },
        spec: {
          nodeName: status.nodes[node],
          containers: [
            {
              name,
              image: status.probeImage,
              args: ['probe'],
              ports: [{ name: 'named', containerPort: name === 'server' ? 8080 : 9000 }],
            },
          ],
        },
      }));
      const namespaces = ['one', 'two'].map((name) => ({
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name, labels: { is: name } },
      }));
      const spec = { selector: { role: 'server' }, ports: [{ port: 80, targetPort: 8080 }] };
      await apply([
        ...namespaces,
        { apiVersion: 'v1', kind: 'Service', metadata: { name: 'server', namespace: 'one' }, spec },
      ]);
      await vi.waitFor(
        () => type('kubectl -n one get serviceaccount default; kubectl -n two get serviceaccount default'),
        { timeout: 20_000 },
      );
      await apply(pods);
      await type('for each in one two; do kubectl -n $each wait pods --all --for condition=Ready --timeout 60s; done');
      const { items } = JSON.parse(await must('kubectl -- get pods,services --all-namespaces -o json'));
      for (const { kind, metadata, status, spec } of items.filter(({ metadata }) => metadata.name in places))
        if (kind === 'Pod') address[metadata.name] = status.podIP;
        else address.service = spec.clusterIP;
    });

    // A server that is left running would make the next test's fix a workaround.
    afterAll(() => type('kubectl delete namespace one two'));

    /** Whether the packet arrives, for a path such as "near server:8080" or "near server:53/udp". A refusal is an arrival. */
    async function arrives(path) {
      const [, from, to, port, protocol = 'tcp'] = /^(\S+) (\w+):(\d+)(?:\/(udp))?$/.exec(path);
      if (from.startsWith('node')) {
        const code = await onNode(
          `set +e; curl -so /dev/null -m 1 ${address[to]}:${port}/healthz; echo $?`,
          status.nodes[from.at(-1)],
        );
        return code !== '28';
      }
      const request = {
        protocol,
        host: address[to],
        port: Number(port),
        send: protocol === 'udp' ? 'x' : '',
        timeoutMs: 900,
      };
      // The pod is asked from its own node, which no policy can block.
      const printed = await onNode(
        `curl -sf -m 5 ${address[from]}:8080/send -d '${JSON.stringify([request])}'`,
        status.nodes[places[from][1]],
      );
      return JSON.parse(printed).replies[0].outcome !== 'timed out';
    }

    const role = (name) => ({ podSelector: { matchLabels: { role: name } } });
    const inTwo = { namespaceSelector: { matchLabels: { is: 'two' } } };
    const ingress = (...rules) => ({ ...role('server'), policyTypes: ['Ingress'], ingress: rules });
    const egress = (...rules) => ({ ...role('client'), policyTypes: ['Egress'], egress: rules });
    const [near, far, other] = ['near', 'far', 'other'].map((name) => `${name} server:8080`);

    // Each row has the policies of the namespace `one`, the paths that must work, and those that must not.
    const cases = {
      'with no policy, everything arrives': () => [[], [near, far, other, 'far service:80'], []],
      "a selected pod gets only its own node's traffic and its own, and can still call out": () => [
        [ingress()],
        ['node1 server:8080', 'server service:80', 'server far:8080'],
        [near, far, other, 'node2 server:8080', 'near server:53/udp'],
      ],
      'an empty rule allows everything': () => [[ingress({})], [near, other, 'node2 server:8080'], []],
      "a pod selector means the policy's namespace": () => [
        [ingress({ from: [role('client')] })],
        [near, far],
        [other],
      ],
      'a namespace selector means all its pods': () => [[ingress({ from: [inTwo] })], [other], [near, far]],
      'two selectors in one peer must both match': () => [
        [ingress({ from: [{ ...inTwo, ...role('client') }] })],
        [other],
        [near],
      ],
      'two peers each allow': () => [
        [ingress({ from: [inTwo, { podSelector: { matchLabels: { far: 'yes' } } }] })],
        [other, far],
        [near],
      ],
      'expressions select too': () => [
        [ingress({ from: [{ podSelector: { matchExpressions: [{ key: 'far', operator: 'DoesNotExist' }] } }] })],
        [near],
        [far, other],
      ],
      'policies add up': () => [[ingress(), ingress({ from: [inTwo] })], [other], [near]],
      "a port is the pod's, also through a Service": () => [
        [ingress({ ports: [{ port: 8080 }] })],
        [near, 'far service:80'],
        ['near server:80', 'near server:8080/udp'],
      ],
      "a named port is the receiver's": () => [[ingress({ ports: [{ port: 'named' }] })], [far], ['far server:9000']],
      'endPort is the last port of a range': () => [
        [ingress({ ports: [{ port: 9000, endPort: 9002 }] })],
        ['near server:9000', 'near server:9002'],
        ['near server:8999', 'near server:9003'],
      ],
      'a protocol without a port allows all its ports': () => [
        [ingress({ ports: [{ protocol: 'UDP' }] })],
        ['near server:53/udp'],
        [near],
      ],
      'an ipBlock leaves out its exceptions': () => [
        [ingress({ from: [{ ipBlock: { cidr: '10.244.0.0/16', except: [`${address.far}/32`] } }] })],
        [near, other],
        [far, 'node2 server:8080'],
      ],
      'a pod without egress still gets traffic, and answers it': () => [
        [egress()],
        ['server far:8080', other],
        [near, far, 'near service:80'],
      ],
      'egress is judged by the pod behind a Service': () => [
        [egress({ to: [role('server')], ports: [{ port: 8080 }] })],
        [far, 'near service:80'],
        ['near other:8080', 'near server:9000'],
      ],
      'a named port in egress is looked up in each receiver': () => [
        [egress({ ports: [{ port: 'named' }] })],
        [near, 'near other:9000'],
        ['near server:9000', 'near other:8080'],
      ],
      'both ends must allow a connection': () => [
        [egress({ to: [inTwo] }), ingress({})],
        ['near other:8080', other],
        [near, far],
      ],
    };

    test.each(Object.keys(cases))('%s', async (name) => {
      const [specs, open, closed] = cases[name]();
      await type('kubectl -n one delete networkpolicies --all');
      const policyOf = (spec, index) => ({
        apiVersion: 'networking.k8s.io/v1',
        kind: 'NetworkPolicy',
        metadata: { name: `p${index}`, namespace: 'one' },
        spec,
      });
      if (specs.length > 0) await apply(specs.map(policyOf));
      // Kubernetes does not say when a policy has taken effect.
      const expected = [...open.map((path) => [path, true]), ...closed.map((path) => [path, false])];
      const observe = () => Promise.all(expected.map(async ([path]) => [path, await arrives(path)]));
      await vi.waitFor(async () => expect(await observe()).toEqual(expected), { timeout: 20_000 });
    });
  });

  test('reaches, judges and cleans every node', async () => {
    const [controlPlane, , worker] = status.nodes;
    await step('each node has a shell, by its whole name or its short one', async () => {
      expect(await Promise.all(status.nodes.map((name) => onNode('hostname', name)))).toEqual(status.nodes);
      expect([await must('node -- hostname'), await must('node --name=Worker2 hostname')]).toEqual([
        controlPlane,
        worker,
      ]);
      expect(await cli('node --name worker3 -- true')).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining('control-plane, worker, worker2'),
      });
    });

    await step('a change on a worker is judged, and is in the debrief', async () => {
      await must('solve --yes');
      await onNode('systemctl disable kubelet; touch /etc/left-behind', worker);
      const { checks } = await report();
      expect(checks.filter(({ status }) => status === 'fail').map(({ evidence }) => evidence)).toEqual([
        'Node worker2: The kubelet service is not enabled, so it would not start at boot.',
      ]);
      await onNode('systemctl enable kubelet', worker);
      expect(await verdict()).toBe('solved');
      expect(await must('debrief --format md')).toMatch(/worker2: sh -ec .systemctl disable kubelet/);
    });

    await step('a reset cleans the workers too', async () => {
      await onNode('touch /var/lib/volumes/disk-1/mine; iptables -A FORWARD -s 192.0.2.1 -j DROP', status.nodes[1]);
      await must('reset --yes');
      const leftOver =
        'ls /etc/left-behind /var/lib/volumes/disk-1/mine 2>/dev/null || true; iptables -S | grep 192.0.2.1 || true';
      expect(await Promise.all(status.nodes.map((name) => onNode(leftOver, name)))).toEqual(['', '', '']);
      expect(await verdict()).toBe('broken');
    });

    await step('the next drill gets one node again', async () => {
      expect((await start('label-typo')).nodes).toEqual([controlPlane]);
      expect(await must('kubectl -- get nodes -o name')).toBe(`node/${controlPlane}`);
    });
  });
});
