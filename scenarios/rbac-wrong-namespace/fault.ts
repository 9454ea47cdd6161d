import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  lines,
  liveTemplate,
  readManifests,
  resolveTarget,
} from 'faultdrill';
import { requireRole } from '../_shared/requirements.ts';

/** Asks the API server whether the target's pods may do something. A review is not stored. */
async function may(context: DrillContext, resourceAttributes: object): Promise<boolean> {
  const account = (await liveTemplate(context))?.spec.serviceAccountName ?? 'default';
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
  const elsewhere = params.draw.pick('namespace', ['default', 'staging', `${namespace}-dev`]);
  const account = `--serviceaccount ${namespace}:${name}`;

  return {
    id: 'rbac-wrong-namespace',
    hop: 'process',
    culprits: [{ kind: 'RoleBinding', name: 'read-settings' }],
    repairs: [{ kind: 'RoleBinding', name: '*' }],
    spoilers: /rbac|role ?binding|wrong namespace/i,

    prepareManifests(manifests) {
      manifests.add(...readManifests(new URL('rbac.yaml', import.meta.url), { name, namespace, team: app.team }));
      Object.assign(manifests.template().spec, { serviceAccountName: name, automountServiceAccountToken: true });
      manifests.setEnv({ SETTINGS_CONFIGMAP: `${name}-settings` });
    },
    breakManifests(manifests) {
      manifests.get('RoleBinding', 'read-settings').subjects = [{ kind: 'ServiceAccount', name, namespace: elsewhere }];
    },
    async present(context) {
      // The bindings show a fix at once; the authorizer follows a moment later.
      const subjects = JSON.stringify((await context.kube.list('RoleBinding')).map((binding) => binding.subjects));
      if (subjects.includes(`"name":"${name}","namespace":"${namespace}"`)) return false;
      return !(await may(context, { namespace, verb: 'get', resource: 'configmaps', name: `${name}-settings` }));
    },
    symptoms: { endpoints: /HTTP 500/, 'cluster-ip': /HTTP 500/, callers: /HTTP 500/ },
    checks: [
      guard('least-privilege', 'The app has only the rights it needs', async (context) => {
        const beyond = [
          { namespace, verb: 'get', resource: 'secrets' },
          { namespace, verb: 'create', resource: 'pods' },
          { verb: 'get', resource: 'configmaps' },
        ];
        const granted = await Promise.all(beyond.map((attributes) => may(context, attributes)));
        return granted.includes(true) && 'The app needs to read one ConfigMap, and now holds far more than that.';
      }),
    ],

    hints: [
      {
        text: 'A 500 comes from the app itself, so the path to it is fine. Read its log.',
        run: `${kubectl} logs ${pods} --tail 2`,
        shows: /forbidden/,
      },
      {
        text: 'The API server refuses the app, although a Role and a binding for it exist. Ask as the app, then read the binding closely.',
        run: lines(
          `${kubectl} auth can-i get configmaps --as system:serviceaccount:${namespace}:${name} || true`,
          `${kubectl} describe rolebinding read-settings`,
        ),
        shows: new RegExp(`ServiceAccount +${name} +${elsewhere}`),
      },
      {
        text: `The binding is for the ServiceAccount ${name} in namespace ${elsewhere}. The app's is in ${namespace}: the same name, and another identity.`,
      },
    ],

    fixes: [
      {
        title: "Correct the subject's namespace",
        run: patch('rolebinding/read-settings', [{ op: 'replace', path: '/subjects/0/namespace', value: namespace }]),
        tradeoff: 'It also takes the right away from an account that should never have had it.',
      },
      {
        title: 'Add a second binding',
        run: `${kubectl} create rolebinding ${name}-settings --role read-settings ${account}`,
        tradeoff: 'Safe if you are unsure who uses the first, which stays as a loose end.',
      },
    ],
    shortcuts: [
      {
        title: 'grant cluster-admin',
        run: `kubectl create clusterrolebinding ${name}-admin --clusterrole cluster-admin ${account}`,
        verdict: 'workaround',
        caughtBy: 'least-privilege',
      },
    ],

    lesson: {
      cause: `The RoleBinding named the app's ServiceAccount in namespace ${elsewhere}, not ${namespace}.`,
      blindSpot:
        'Subjects are not checked to exist, and the health check does not load the settings. Your own kubectl could read the ConfigMap, because you are an admin.',
      prevention:
        "Template the subject's namespace with the rest, and run `kubectl auth can-i --as` after each deploy.",
    },
  };
};
