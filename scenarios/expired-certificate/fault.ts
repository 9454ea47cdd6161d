import { X509Certificate } from 'node:crypto';
import { commandsFor, type FaultMaker, guard, lines, liveTemplate, resolveTarget } from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { editConfigMap, liveNginxConfig } from '../_apps/bookshop/nginx.ts';
import { docsAt, logsOf } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { issueCertificates, secretNames, trustedApi, useTls } from './tls.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  requireApi(app, params);
  const { kubectl, workload, patchPod, restart } = commandsFor(params, app);
  const secrets = secretNames(params);
  const mount = (secretName: string) => patchPod({ volumes: [{ name: 'tls', secret: { secretName } }] });
  const editProxy = (script: string) => lines(editConfigMap(params, 'web-nginx', script), restart('web'));
  const skipVerification = editProxy('s/proxy_ssl_verify on/proxy_ssl_verify off/');
  const inspect = `${kubectl} exec -i deployment/web -- openssl x509 -noout -subject -enddate`;

  return {
    id: 'expired-certificate',
    hop: 'process',
    culprits: [{ kind, name }],
    repairs: [{ kind: 'Secret', name: secrets.old }],
    spoilers: /expire|certificate/i,

    prepareManifests: (manifests) => useTls(manifests, secrets.new),
    prepareCluster: issueCertificates,
    breakManifests: (manifests) =>
      void Object.assign(manifests.template().spec, {
        volumes: [{ name: 'tls', secret: { secretName: secrets.old } }],
      }),
    async present(context) {
      const mounted = (await liveTemplate(context))?.spec.volumes?.find(({ secret }) => secret)?.secret?.secretName;
      const text = mounted && (await context.kube.get('Secret', mounted))?.data?.['tls.crt'];
      return Boolean(text && Date.parse(new X509Certificate(atob(text)).validTo) < Date.now());
    },
    checks: [
      trustedApi,
      guard('verified', 'nginx still verifies the API', async (context) => {
        const config = await liveNginxConfig(context);
        if (!/proxy_pass +https:/.test(config)) return 'nginx now calls the API without TLS.';
        return !/proxy_ssl_verify +on/.test(config) && 'nginx now accepts any certificate.';
      }),
    ],
    symptom: 'nginx refused to talk to the API',
    symptoms: { 'node-port': ['HTTP 502'], tls: ['not trusted'], 'cluster-ip': 'passes' },

    hints: [
      {
        text: 'When nothing was changed, suspect something that depends on the date. nginx logs why it gave up on each request.',
        ...logsOf(params, 'web', /certificate has expired/),
      },
      {
        text: "The API's certificate has expired. It comes from a Secret, and the security team renews certificates ahead of time. Read the name and the end date of each one.",
        run: lines(
          `for name in $(${kubectl} get secrets --field-selector type=kubernetes.io/tls -o name); do`,
          `  echo $name; ${kubectl} get $name -o jsonpath='{.data.tls\\.crt}' | base64 -d | ${inspect}`,
          'done',
        ),
        shows: /notAfter/,
      },
      {
        text: `The renewed certificate for api is in ${secrets.new}, and the pods still mount ${secrets.old}. The API reads its certificate only when it starts.`,
        run: `${kubectl} describe ${workload} | grep SecretName`,
        shows: new RegExp(secrets.old),
      },
    ],

    fixes: [
      {
        title: 'Mount the Secret that has the renewed certificate',
        run: mount(secrets.new),
        tradeoff: 'The change replaces the pods, so they read it. Someone must do the same at the next renewal.',
      },
      {
        title: 'Copy the renewed certificate into the old Secret, and restart',
        run: lines(
          `${kubectl} patch secret ${secrets.old} -p "{\\"data\\": $(${kubectl} get secret ${secrets.new} -o jsonpath='{.data}')}"`,
          restart(),
        ),
        tradeoff:
          'The manifest stays the same, as it does with a tool that renews in place. Without the restart, the pods go on using the old one.',
      },
    ],
    shortcuts: [
      stillBroken('turn verification off', skipVerification, 'tls'),
      stillBroken('mount the newest certificate, which is for another name', mount(secrets.other), 'tls'),
      workaround(
        'mount the renewed certificate, and leave verification off',
        lines(skipVerification, mount(secrets.new)),
        'verified',
      ),
    ],

    lesson: {
      cause: "The API's certificate had expired. A renewed one was in another Secret, which no pod mounted.",
      blindSpot:
        "The renewal had succeeded, so its alert was quiet. The kubelet's probes verify no certificate, even over HTTPS.",
      prevention:
        'Renew into the same Secret, and reload or restart the app when it changes. Alert on the end date of the certificate that the server really presents.',
      docs: docsAt('tasks/tls/managing-tls-in-a-cluster'),
    },
  };
};
