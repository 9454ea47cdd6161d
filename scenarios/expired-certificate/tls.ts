import { readFileSync } from 'node:fs';
import {
  type DrillContext,
  fail,
  imageOf,
  type Labels,
  liveService,
  type Manifests,
  outcomeOf,
  pass,
  type ScenarioParams,
  succeeded,
  type Verifier,
} from 'faultdrill';
import { editNginx } from '../_apps/bookshop/nginx.ts';
import { runOnce } from '../_shared/one-off.ts';

/** The Secrets of the security team, by the certificate that each one holds. */
export function secretNames({ draw }: ScenarioParams): Record<'old' | 'new' | 'other', string> {
  const [old = '', renewed = '', other = ''] = draw.shuffle('secrets', ['tls-4f7c', 'tls-b19e', 'tls-d052']);
  return { old, new: renewed, other };
}

/** The dates depend on the day of the drill, so these objects cannot be manifests. */
export async function issueCertificates(context: DrillContext): Promise<void> {
  const script = readFileSync(new URL('issue.sh', import.meta.url), 'utf8');
  const printed = await context.sh(runOnce(context, imageOf(context, 'nginx'), script));
  const files: Labels = Object.fromEntries(printed.split('\n').map((line) => line.split(' ')));
  const labels = { team: 'security' };
  await context.kube.apply({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'internal-ca', labels },
    data: { 'ca.crt': atob(files['ca.crt'] ?? '') },
  });
  for (const [file, name] of Object.entries(secretNames(context))) {
    const data = { 'tls.crt': files[`${file}.crt`], 'tls.key': files[`${file}.key`] };
    await context.kube.apply({
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'kubernetes.io/tls',
      metadata: { name, labels },
      data,
    });
  }
}

/** Makes nginx call the API over TLS, and verify its certificate. */
export function useTls(manifests: Manifests, secretName: string): void {
  const settings = [
    'proxy_pass https://api:443;',
    'proxy_ssl_verify on;',
    'proxy_ssl_name api;',
    'proxy_ssl_session_reuse off;',
    'proxy_ssl_trusted_certificate /etc/ca/ca.crt;',
  ];
  editNginx(manifests, 'proxy_pass http://api;', settings.join('\n      '));
  manifests.template('web').spec.volumes?.push({ name: 'ca', configMap: { name: 'internal-ca' } });
  manifests.container('web').volumeMounts?.push({ name: 'ca', mountPath: '/etc/ca' });
  manifests.template().spec.volumes = [{ name: 'tls', secret: { secretName } }];
  manifests.container().volumeMounts = [{ name: 'tls', mountPath: '/etc/tls' }];
  manifests.container().ports?.push({ name: 'https', containerPort: 8443 });
  manifests.setEnv({ TLS_DIR: '/etc/tls' });
  manifests.get('Service').spec.ports?.push({ name: 'https', port: 443, targetPort: 'https' });
}

export const trustedApi: Verifier = {
  id: 'tls',
  title: 'The API answers a careful client on port 443',
  kind: 'traffic',
  async observe(context) {
    const [service, authority] = await Promise.all([
      liveService(context),
      context.kube.get('ConfigMap', 'internal-ca'),
    ]);
    const tls = { ca: authority?.data?.['ca.crt'] ?? '', serverName: 'api' };
    const request = {
      protocol: 'http',
      host: service?.spec.clusterIP ?? 'api',
      port: 443,
      path: '/healthz',
      tls,
    } as const;
    const failed = (await context.send(Array.from({ length: 6 }, () => request))).find((reply) => !succeeded(reply));
    return failed ? fail(`A request failed: ${outcomeOf(failed)}.`, outcomeOf(failed)) : pass('6 requests answered.');
  },
};
