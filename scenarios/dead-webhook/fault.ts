import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  labelSelector,
  lines,
  readManifests,
  resolveTarget,
} from 'faultdrill';
import { awaitRefusal, stillRefusing, whyPodIsRefused } from '../_shared/admission.ts';
import { checkPodsAndEndpoints, describeReplicaSet } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, selector } = resolveTarget(app);
  const { kubectl, apply, patch, restart } = commandsFor(params, app);
  const checker = params.draw.pick('checker', ['image-scanner', 'policy-agent', 'pod-auditor']);
  const webhookKind = 'ValidatingWebhookConfiguration';
  const healthy = healthyManifests(app);
  const onFailure = (value: string) =>
    patch(`validatingwebhookconfiguration/${checker}`, [{ op: 'replace', path: '/webhooks/0/failurePolicy', value }]);
  const admitted = `${kubectl} run trial --image none --labels ${labelSelector(selector)} --dry-run=server`;
  const failsClosed = async ({ kube }: DrillContext) =>
    JSON.stringify((await kube.get(webhookKind, checker))?.webhooks ?? []).includes('"failurePolicy":"Fail"');
  const { metadata, spec } = healthy.template();
  const barePod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: `${name}-by-hand` }, spec };

  return {
    id: 'dead-webhook',
    needs: ['cluster'],
    hop: 'pod',
    culprits: [{ kind: webhookKind, name: checker }],
    repairs: [
      { kind, name },
      { kind: 'Service', name: checker },
    ],
    spoilers: /webhook|admission/i,

    breakManifests(manifests) {
      manifests.add(
        ...readManifests(new URL('webhook.yaml', import.meta.url), { checker, namespace: params.namespace }),
      );
      for (const webhook of manifests.get(webhookKind, checker).webhooks as object[])
        Object.assign(webhook, { objectSelector: { matchLabels: selector } });
    },
    beforeWorkloads: (context) => awaitRefusal(context, healthy, /webhook/),
    async present(context) {
      return (await failsClosed(context)) && /webhook/.test((await whyPodIsRefused(context)) ?? '');
    },
    pending: async (context) => ((await failsClosed(context)) ? undefined : stillRefusing(context, /webhook/)),
    symptoms: noEndpoints,

    hints: [
      checkPodsAndEndpoints(app, params),
      describeReplicaSet(app, params),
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
