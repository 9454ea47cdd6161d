import { commandsFor, type DrillContext, type FaultMaker, labelSelector, lines, resolveTarget } from 'faultdrill';
import { awaitRefusal, stillRefusing, whyPodIsRefused } from '../_shared/admission.ts';
import { docsAt, replicaSetEvents } from '../_shared/hints.ts';
import { checkerOf, webhook } from '../_shared/objects/admission.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { fragileWorkaround, workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name, selector } = resolveTarget(app);
  const { kubectl, apply, patch, restart } = commandsFor(params, app);
  const checker = checkerOf(params);
  const webhookKind = 'ValidatingWebhookConfiguration';
  const healthy = healthyManifests(app);
  const setFailurePolicy = (value: string) =>
    patch(`validatingwebhookconfiguration/${checker}`, [{ op: 'replace', path: '/webhooks/0/failurePolicy', value }]);
  const dryRun = `${kubectl} run trial --image none --labels ${labelSelector(selector)} --dry-run=server`;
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

    breakManifests: (manifests) => manifests.add(...webhook(params, selector)),
    beforeWorkloads: (context) => awaitRefusal(context, healthy, /webhook/),
    async present(context) {
      return (await failsClosed(context)) && /webhook/.test((await whyPodIsRefused(context)) ?? '');
    },
    pending: async (context) => ((await failsClosed(context)) ? undefined : stillRefusing(context, /webhook/)),
    symptom: 'no pod was created',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The Deployment wants pods, and \`kubectl get pods\` lists none for ${name}. Its ReplicaSet creates them, and records an event each time it fails. What was the API server trying to do when it failed?`,
        ...replicaSetEvents(app, params),
      },
      {
        text: 'The API server could not call a webhook. A webhook is a program that the API server asks before it admits an object. Its configuration is cluster-scoped, so it is in no namespace. Which Service does it call, and what happens when the call fails?',
        run: `kubectl describe validatingwebhookconfiguration ${checker} | grep -E -A 3 'Service:|Failure Policy'`,
        shows: /Failure Policy: +Fail/,
      },
      {
        text: `The API server calls the admission webhook ${checker} for each new ${name} pod. Its failurePolicy is Fail, so the pod is rejected when the call fails. The tool behind the webhook was uninstalled, but its ValidatingWebhookConfiguration was not deleted.`,
        run: lines('kubectl get validatingwebhookconfigurations', `${kubectl} get deployments,endpointslices`),
        shows: new RegExp(`${checker}-\\S+ +IPv4 +<unset>`),
      },
    ],

    fixes: [
      {
        title: 'Delete the leftover ValidatingWebhookConfiguration, and restart the rollout',
        run: lines(`kubectl delete validatingwebhookconfiguration ${checker}`, restart()),
        tradeoff: 'This is the right fix if the tool was removed permanently. Tell the team that owned it.',
      },
      {
        title: "Set the webhook's failurePolicy to Ignore, and restart the rollout",
        run: lines(setFailurePolicy('Ignore'), restart()),
        tradeoff:
          'The webhook works again if the tool is reinstalled. Until then, pods are admitted without its checks.',
      },
    ],
    shortcuts: [
      workaround(
        'call the webhook for updates instead of creations',
        lines(
          patch(`validatingwebhookconfiguration/${checker}`, [
            { op: 'replace', path: '/webhooks/0/rules/0/operations', value: ['UPDATE'] },
          ]),
          `until ${dryRun}; do sleep 0.2; done`,
          restart(),
        ),
        'safe',
      ),
      fragileWorkaround(
        'ignore webhook failures just long enough to create a bare Pod',
        lines(
          setFailurePolicy('Ignore'),
          `until ${dryRun}; do sleep 0.2; done`,
          apply(barePod),
          setFailurePolicy('Fail'),
          `while ${dryRun}; do sleep 0.2; done`,
        ),
        'lasts',
      ),
    ],

    lesson: {
      cause: `The admission webhook ${checker} had failurePolicy Fail and no pods behind its Service, so the API server rejected every new ${name} pod.`,
      blindSpot:
        "This webhook is called only when a pod is created, so running pods kept working after the tool was removed. A ValidatingWebhookConfiguration is a separate, cluster-scoped object, so it remained when the tool's Deployment was deleted.",
      prevention:
        'When you uninstall a webhook, delete its configuration first. Keep its rules and selectors narrow, and alert on failed webhook calls.',
      docs: docsAt('reference/access-authn-authz/extensible-admission-controllers'),
    },
  };
};
