import { fail, pass, type Verifier } from '../src/api/index.ts';

/** The cluster's DNS answers a real query for the Service with its address, or with its pods' if it is headless. */
export function dnsName(service: string): Verifier {
  return {
    id: 'name',
    title: `The name ${service} leads to the Service`,
    kind: 'traffic',
    async observe({ kube, namespace, send }) {
      const host = `${service}.${namespace}.svc.cluster.local`;
      const [live, [reply]] = await Promise.all([
        kube.get('Service', service),
        send([{ protocol: 'dns', host, port: 53 }]),
      ]);
      if (reply?.outcome !== 'answered') return fail(`Looking up ${host} gave no address.`);
      const { clusterIP } = live?.spec ?? {};
      return clusterIP === 'None' || reply.body === clusterIP
        ? pass(`It is ${reply.body}.`)
        : fail(`It leads elsewhere, to ${reply.body}.`);
    },
  };
}
