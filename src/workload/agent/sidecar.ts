// A service mesh puts a proxy beside the pod's own container.
import { setTimeout as pause } from 'node:timers/promises';
import { send } from '../../traffic/send.ts';

/**
 * A mesh redirects the pod's connections to a sidecar, and until that listens they are all refused. The API server's
 * Service is the one address that every cluster has. See https://github.com/linkerd/linkerd2/issues/2704.
 */
export async function awaitSidecar(): Promise<void> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  for (let tries = 0; host && tries < 100; tries += 1) {
    const { outcome } = await send({ protocol: 'tcp', host, port: Number(port), send: '', timeoutMs: 100 });
    if (outcome !== 'refused') return;
    await pause(200);
  }
}

/** Where the proxies of Istio and Linkerd take the order to exit. */
const exits = ['http://127.0.0.1:15020/quitquitquit', 'http://127.0.0.1:4191/shutdown'];

/** Unless a sidecar is a native one, its Job never ends: https://github.com/istio/istio/issues/6324 */
export async function stopSidecar(): Promise<void> {
  await Promise.allSettled(exits.map((url) => fetch(url, { method: 'POST', signal: AbortSignal.timeout(5000) })));
}
