import type { Service } from '../kube/objects.ts';
import { inCluster } from './in-cluster.ts';
import { env } from './listen.ts';
import { log } from './log.ts';

/** Keeps the Service named by MANAGES on port 8443, and reverts any change to its ports. */
export function operator(): void {
  const path = `services/${env.MANAGES}`;
  const wanted = { name: 'api', port: 8443, targetPort: 8443 };
  const reconcile = async () => {
    const { ports = [] } = (await inCluster<Service>(path)).spec;
    if (ports.length === 1 && ports[0]?.port === wanted.port && ports[0].targetPort === wanted.targetPort) return;
    await inCluster(path, { spec: { ports: [wanted] } });
    log(`reverted a change to ${path}`);
  };
  log(`reconciling ${path}`);
  setInterval(() => reconcile().catch((error: Error) => log(`error: ${error.message}`)), 1000);
}
