import { expect, test } from 'vitest';
import { must, onCluster, start, type } from '../support/cluster.ts';

onCluster('after an outage of DNS', () => {
  test('lookups that still wait for an answer do not make new calls fail', async () => {
    await start('broken-cluster-dns');
    await must('solve --yes');
    const pod = await type('kubectl get pods -l app=storefront -o jsonpath={.items[0].status.podIP}');
    const call = `curl --silent http://${pod.trim()}:8080/call`;
    const rule = 'FORWARD -p udp --dport 53 -j DROP';
    // A lookup whose query was lost waits for five seconds, which is twice as long as a call may take.
    const script = `
      iptables --wait -I ${rule}
      for each in 1 2 3 4; do ${call} >/dev/null & done
      sleep 1
      iptables --wait -D ${rule}
      ${call}
      wait`;
    expect(JSON.parse(await must(['node', '--', 'sh', '-ec', script])).reply.outcome).toBe('answered');
  });
});
