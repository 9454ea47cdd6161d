import type { Verifier } from '../src/api/app.ts';
import { fail, pass } from '../src/api/observation.ts';
import { theService } from './replies.ts';

/** The Service's name resolves to its ClusterIP, or to any address if it is headless. Its id is `name`. */
export function dnsName(service: string): Verifier {
  return {
    id: 'name',
    title: `The name ${service} resolves to the Service`,
    kind: 'traffic',
    subject: theService(service),
    async observe({ kube, namespace, send }) {
      const host = `${service}.${namespace}.svc.cluster.local`;
      const [live, [reply]] = await Promise.all([
        kube.get('Service', service),
        send([{ protocol: 'dns', host, port: 53 }]),
      ]);
      if (reply?.outcome !== 'answered') return fail(`Looking up ${host} gave no address.`, 'name not resolved');
      const { clusterIP } = live?.spec ?? {};
      return clusterIP === 'None' || reply.body === clusterIP
        ? pass(`It is ${reply.body}.`)
        : fail(`It resolves to another address, ${reply.body}.`, 'wrong answer');
    },
  };
}
