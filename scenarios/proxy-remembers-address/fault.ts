import { commandsFor, type FaultMaker, lines, requires } from 'faultdrill';
import { editConfigMap, editNginx, liveNginxConfig } from '../_apps/bookshop/nginx.ts';
import { docsAt } from '../_shared/hints.ts';
import { peerService } from '../_shared/objects/neighbours.ts';
import { workaround } from '../_shared/shortcuts.ts';
import { followsNewService, replaceService } from './new-service.ts';

export const fault: FaultMaker = (app, params) => {
  requires(app.target.name === 'web', "the bookshop's nginx as the target");
  const { kubectl, restart } = commandsFor(params, app);
  const fixed = 'proxy_pass http://api;';
  const dynamic = (valid: string) =>
    `resolver kube-dns.kube-system.svc.cluster.local${valid}; set $api api.${params.namespace}.svc.cluster.local; proxy_pass http://$api;`;
  const next = params.draw.pick('next owner', ['api-preview', 'reviews', 'thumbnails']);
  const use = (text: string) => lines(editConfigMap(params, 'web-nginx', `s#${fixed}#${text}#`), restart());

  return {
    id: 'proxy-remembers-address',
    hop: 'dns',
    culprits: [{ kind: 'ConfigMap', name: 'web-nginx' }],
    repairs: [
      { kind: 'Deployment', name: 'web' },
      { kind: 'Service', name: 'api' },
    ],
    spoilers: /resolver|only once/i,

    prepareManifests: (manifests) => editNginx(manifests, fixed, dynamic(' valid=2s')),
    breakManifests: (manifests) => editNginx(manifests, dynamic(' valid=2s'), fixed),
    async inject(context) {
      // A packet for an address that no Service has would leave the cluster.
      await context.kube.create(peerService(next, { clusterIP: await replaceService(context), ports: [{ port: 80 }] }));
    },
    present: async (context) => !/\bresolver\s/.test(await liveNginxConfig(context)),
    workarounds: ['restart'],
    checks: [followsNewService],
    symptom: 'nginx answered 502 while the API was up',
    symptoms: { 'node-port': ['HTTP 502'], 'cluster-ip': 'passes', row: 'passes' },

    hints: [
      {
        text: 'The API is up. nginx logs the address that it tries for each request that fails. Find that address among the Services.',
        run: lines(`${kubectl} logs deployment/web --tail 2`, `${kubectl} get services`),
        shows: /upstream: "http:\/\/10\./,
      },
      {
        text: "That is not the API's address any more. A lookup from the same pod gives the right one, so it is not DNS that is out of date. Compare the ages of the pod and the Service.",
        run: lines(
          `${kubectl} exec deployment/web -- getent hosts api`,
          `${kubectl} get pods,services -l 'app in (web, api)'`,
        ),
        shows: /api\.\S+\.svc/,
      },
      {
        text: `nginx looks up a fixed name in proxy_pass only once, when it starts. It looks again only if the name is in a variable, and a \`resolver\` line names a DNS server. That lookup uses no search list, so it needs the whole name, api.${params.namespace}.svc.cluster.local.`,
      },
    ],

    fixes: [
      {
        title: 'Let nginx look the name up again every few seconds',
        run: use(dynamic(' valid=2s')),
        tradeoff: 'nginx also starts when the Service is missing. Each request now depends on DNS being up.',
      },
    ],
    shortcuts: [
      workaround('reload nginx', lines(`${kubectl} exec deployment/web -- nginx -s reload`, 'sleep 2'), 'cause'),
      workaround(
        'add a resolver, and keep the fixed name',
        use(`resolver kube-dns.kube-system.svc.cluster.local valid=2s; ${fixed}`),
        'replaced',
      ),
    ],

    lesson: {
      cause:
        "nginx had looked up the API's name only once, at its start. The Service was then deleted and created again, with another ClusterIP.",
      blindSpot:
        'Every object was correct, and every new lookup gave the right address. A restart cured it each time, so nobody looked for the cause.',
      prevention:
        'Update Services in place, so that they keep their address. Know for each proxy and client library how long it keeps the answer of a lookup.',
      docs: docsAt('concepts/services-networking/cluster-ip-allocation'),
    },
  };
};
