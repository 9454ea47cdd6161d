import { commandsFor, type DrillContext, type FaultMaker, guard, lines, liveTemplate, resolveTarget } from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { useSettingsRole } from '../_shared/objects/settings.ts';
import { requireRole } from '../_shared/requirements.ts';
import { workaround } from '../_shared/shortcuts.ts';

/** Whether the target's ServiceAccount, or another one, has a permission. The API server does not store the review. */
async function isAllowed(context: DrillContext, resourceAttributes: object, other?: string): Promise<boolean> {
  const account = other ?? (await liveTemplate(context))?.spec.serviceAccountName ?? 'default';
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${context.namespace}`];
  const spec = { user: `system:serviceaccount:${context.namespace}:${account}`, groups, resourceAttributes };
  const review = {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SubjectAccessReview',
    metadata: { name: '' },
    spec,
    status: { allowed: false },
  };
  return (await context.kube.create(review)).status.allowed;
}

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const { name } = resolveTarget(app);
  const { namespace } = params;
  const { kubectl, pods, patch } = commandsFor(params, app);
  const wrongNamespace = params.draw.pick('namespace', ['default', 'staging', `${namespace}-dev`]);
  const settings = { namespace, verb: 'get', resource: 'configmaps', name: `${name}-settings` };
  const account = `--serviceaccount ${namespace}:${name}`;

  return {
    id: 'rbac-wrong-namespace',
    hop: 'process',
    culprits: [{ kind: 'RoleBinding', name: 'read-settings' }],
    repairs: [{ kind: 'RoleBinding', name: '*' }],
    spoilers: /rbac|role ?binding|wrong namespace/i,

    prepareManifests: (manifests) => useSettingsRole(manifests, app, params),
    breakManifests(manifests) {
      manifests.get('RoleBinding', 'read-settings').subjects = [
        { kind: 'ServiceAccount', name, namespace: wrongNamespace },
      ];
    },
    async present(context) {
      // The RoleBindings show a fix immediately, but the authorizer applies it a moment later.
      const subjects = JSON.stringify((await context.kube.list('RoleBinding')).map((binding) => binding.subjects));
      if (subjects.includes(`"name":"${name}","namespace":"${namespace}"`)) return false;
      return !(await isAllowed(context, settings));
    },
    symptom: 'the app answered with HTTP 500',
    symptoms: { endpoints: ['HTTP 500'], 'cluster-ip': ['HTTP 500'], callers: ['HTTP 500'] },
    checks: [
      guard('least-privilege', 'The app has only the permissions that it needs', async (context) => {
        const unneeded = [
          { namespace, verb: 'get', resource: 'secrets' },
          ...['get', 'list', 'create', 'delete'].map((verb) => ({ namespace, verb, resource: 'pods' })),
          ...['create', 'update', 'patch', 'delete'].map((verb) => ({ ...settings, verb })),
          { namespace, verb: 'get', resource: 'services' },
          { verb: 'get', resource: 'configmaps' },
        ];
        const granted = await Promise.all(unneeded.map((attributes) => isAllowed(context, attributes)));
        if (granted.includes(true)) return 'The app needs to read one ConfigMap, but it now has wider permissions.';
        return (
          (await isAllowed(context, settings, 'default')) &&
          "The namespace's default ServiceAccount, which any pod may use, can now read the app's settings."
        );
      }),
    ],

    hints: [
      {
        text: "This HTTP 500 comes from the app itself, so the network path works. Read the app's log.",
        run: `${kubectl} logs ${pods} --tail 2`,
        shows: /forbidden/,
      },
      {
        text: 'The API server answers the app with "forbidden", although a Role and a RoleBinding exist for it. Check the permission as the app\'s ServiceAccount, and then read the RoleBinding carefully.',
        run: lines(
          `${kubectl} auth can-i get configmaps --as system:serviceaccount:${namespace}:${name} || true`,
          `${kubectl} describe rolebinding read-settings`,
        ),
        shows: new RegExp(`ServiceAccount +${name} +${wrongNamespace}`),
      },
      {
        text: `The RoleBinding's subject is the ServiceAccount ${name} in namespace ${wrongNamespace}. The app's ServiceAccount is in namespace ${namespace}. ServiceAccounts with the same name in different namespaces are different identities.`,
      },
    ],

    fixes: [
      {
        title: "Correct the namespace of the RoleBinding's subject",
        run: patch('rolebinding/read-settings', [{ op: 'replace', path: '/subjects/0/namespace', value: namespace }]),
        tradeoff: 'It also removes the permission from a ServiceAccount that should not have it.',
      },
      {
        title: 'Add a second RoleBinding',
        run: `${kubectl} create rolebinding ${name}-settings --role read-settings ${account}`,
        tradeoff:
          'This is the safer fix if you do not know who uses the first RoleBinding. Someone must still clean that one up later.',
      },
    ],
    shortcuts: [
      workaround(
        'grant the ClusterRole view',
        `${kubectl} create rolebinding ${name}-view --clusterrole view ${account}`,
        'least-privilege',
      ),
      workaround(
        'bind the Role to every ServiceAccount of the namespace',
        `${kubectl} create rolebinding everyone --role read-settings --group system:serviceaccounts:${namespace}`,
        'least-privilege',
      ),
      workaround(
        'grant cluster-admin',
        `kubectl create clusterrolebinding ${name}-admin --clusterrole cluster-admin ${account}`,
        'least-privilege',
      ),
    ],

    lesson: {
      cause: `The RoleBinding's subject had the namespace ${wrongNamespace} instead of ${namespace}, so the app's ServiceAccount could not read its ConfigMap.`,
      blindSpot:
        "The API server does not check that a RoleBinding's subjects exist. The readiness probe passed, because the app's health endpoint does not read the ConfigMap. Your own kubectl could read it, because it does not use the app's ServiceAccount.",
      prevention:
        "Generate the subject's namespace from the same value as the other manifests. Run `kubectl auth can-i --as` for the app's ServiceAccount after each deploy.",
      docs: docsAt('reference/access-authn-authz/rbac'),
    },
  };
};
