import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  lines,
  Manifests,
  readManifests,
} from '../../src/api/index.ts';
import {
  askTheReplicaSet,
  awaitRefusal,
  followThePath,
  noEndpoints,
  refusalOfNewPod,
  stillRefusing,
} from '../_shared/helpers.ts';

export const deadWebhook: FaultMaker = (app, params) => {
  const { name } = app.target;
  const { kubectl, apply, patch, restart } = commandsFor(params, app.target);
  const checker = params.draw.pick('checker', ['image-scanner', 'policy-agent', 'pod-auditor']);
  const kind = 'ValidatingWebhookConfiguration';
  const healthy = new Manifests(app.manifests, app.target);
  const onFailure = (value: string) =>
    patch(`validatingwebhookconfiguration/${checker}`, [{ op: 'replace', path: '/webhooks/0/failurePolicy', value }]);
  const admitted = `${kubectl} run trial --image none --labels app=${name} --dry-run=server`;
  const failsClosed = async ({ kube }: DrillContext) =>
    JSON.stringify((await kube.get(kind, checker))?.webhooks ?? []).includes('"failurePolicy":"Fail"');
  const { metadata, spec } = healthy.template();
  const barePod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: `${name}-by-hand` }, spec };

  return {
    id: 'dead-webhook',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [{ kind, name: checker }],
    repairs: [
      { kind: 'Deployment', name },
      { kind: 'Service', name: checker },
    ],
    spoilers: /webhook|admission/i,

    breakManifests: (manifests) =>
      manifests.add(
        ...readManifests(new URL('webhook.yaml', import.meta.url), {
          name,
          checker,
          namespace: params.namespace,
        }),
      ),
    beforeWorkloads: (context) => awaitRefusal(context, healthy, /webhook/),
    async present(context) {
      return (await failsClosed(context)) && /webhook/.test((await refusalOfNewPod(context)) ?? '');
    },
    pending: async (context) => ((await failsClosed(context)) ? undefined : stillRefusing(context, /webhook/)),
    symptoms: noEndpoints,

    hints: [
      followThePath(app, params),
      askTheReplicaSet(app, params),
      {
        text: `The API server must ask ${checker} about each new pod, and with failurePolicy Fail no answer means no. The tool was uninstalled, and its registration was left behind.`,
        run: lines('kubectl get validatingwebhookconfigurations', `${kubectl} get deployments,endpointslices`),
        shows: new RegExp(`${checker}-\\S+ +IPv4 +<unset>`),
      },
    ],

    fixes: [
      {
        title: 'Remove the leftover registration, and restart the rollout',
        run: lines(`kubectl delete validatingwebhookconfiguration ${checker}`, restart()),
        tradeoff: 'Right when the tool is gone for good. Tell its owners.',
      },
      {
        title: 'Let it fail open, and restart the rollout',
        run: lines(onFailure('Ignore'), restart()),
        tradeoff: 'Checking resumes if the tool comes back. Until then each pod goes in unchecked.',
      },
    ],
    shortcuts: [
      {
        title: 'make a bare pod while it is off',
        run: lines(
          onFailure('Ignore'),
          `until ${admitted}; do sleep 0.2; done`,
          apply(barePod),
          onFailure('Fail'),
          `while ${admitted}; do sleep 0.2; done`,
        ),
        verdict: 'workaround',
        caughtBy: 'lasts',
        fragile: true,
      },
    ],

    lesson: {
      cause: `The webhook ${checker} fails closed and had no backend, so the API server refused every new pod.`,
      blindSpot:
        'Running pods are never asked again, so nothing broke when the backend went. The registration is cluster-wide, and outlived its Deployment.',
      prevention: "Uninstall a webhook's registration first, keep its scope narrow, and alert on failed webhook calls.",
    },
  };
};
