import {
  commandsFor,
  type DrillContext,
  dryRunPod,
  type FaultMaker,
  type KubeObject,
  lines,
  liveTemplate,
  onNode,
  requires,
  resolveTarget,
} from 'faultdrill';
import { apiRepository, pullBackOff, registryHost, registryLogin } from '../_apps/bookshop/registry.ts';
import { docsAt, podWarnings } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

const secretName = 'registry-login';

function pullSecret(password: string, team: string, namespace?: string): KubeObject {
  const auths = { [registryHost]: { ...registryLogin, password } };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/dockerconfigjson',
    metadata: { name: secretName, namespace, labels: { team } },
    data: { '.dockerconfigjson': btoa(JSON.stringify({ auths })) },
  };
}

/** Whether one of the credentials that a new pod would get is the current one. */
async function hasCurrentLogin(context: DrillContext): Promise<boolean> {
  const template = await liveTemplate(context);
  const pod = template && (await dryRunPod(context, template));
  const names = typeof pod === 'object' ? (pod.spec.imagePullSecrets ?? []) : [];
  const secrets = await Promise.all(names.map(({ name = '' }) => context.kube.get('Secret', name)));
  const { username, password } = registryLogin;
  const text = secrets.flatMap((found) => Object.values(found?.data ?? {}).map(atob)).join();
  return (
    text.includes(registryHost) &&
    [`"${password}"`, btoa(`${username}:${password}`)].some((form) => text.includes(form))
  );
}

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
  const { kubectl, patch, patchPod, patchContainer, restart } = commandsFor(params, app);
  const { image } = healthyManifests(app).container();
  requires(image.startsWith(apiRepository), 'a target whose image comes from the registry');
  const isStale = params.draw.pick('problem', [false, true]);
  const create = (copy: string) =>
    lines(
      `login=$(kubectl -n staging get secret ${secretName} -o go-template='{{index .data ".dockerconfigjson" | base64decode}}')`,
      `${kubectl} create secret generic ${copy} --type kubernetes.io/dockerconfigjson --from-literal .dockerconfigjson="$login" --dry-run=client -o yaml | ${kubectl} apply -f -`,
    );
  const pullOnNode = onNode(
    `ctr -n k8s.io images pull --local --plain-http --user ${registryLogin.username}:${registryLogin.password} ${image} >/dev/null`,
  );

  return {
    id: 'pull-secret',
    hop: 'pod',
    culprits: [{ kind: 'Secret', name: secretName }],
    repairs: [
      { kind, name },
      { kind: 'Secret', name: '*' },
      { kind: 'ServiceAccount', name: '*' },
    ],
    spoilers: /credential|\bpull/i,

    prepareManifests(manifests) {
      manifests.add(
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'staging', labels: { team: 'release' } } },
        pullSecret(registryLogin.password, 'release', 'staging'),
        pullSecret(registryLogin.password, app.team),
      );
      manifests.template().spec.imagePullSecrets = [{ name: secretName }];
    },
    breakManifests(manifests) {
      if (isStale)
        return manifests.add(
          pullSecret(`grey-heron-${params.draw.number('old password', 1187, 1000, 9999)}`, app.team),
        );
      const own = manifests.objects.findIndex(({ metadata }) => metadata.name === secretName && !metadata.namespace);
      manifests.objects.splice(own, 1);
    },
    present: async (context) => !(await hasCurrentLogin(context)),
    pending: async (context) => ((await hasCurrentLogin(context)) ? pullBackOff(context) : undefined),
    symptom: 'the node could not get the image',
    symptoms: noEndpoints,

    hints: [
      {
        text: `The ${name} pods are on the node, but have no container yet. Their events say how far the kubelet got.`,
        ...podWarnings(app, params, /Failed to pull/),
      },
      {
        text: 'The registry did not say "not found". It refused to answer without a valid login. See which Secret the pods name for that, and which Secrets exist.',
        run: lines(
          `${kubectl} get deployment/${name} -o jsonpath='{.spec.template.spec.imagePullSecrets}{"\\n"}'`,
          `kubectl get secrets --all-namespaces --field-selector metadata.name=${secretName}`,
        ),
        shows: /staging/,
      },
      {
        text: `${isStale ? `The Secret ${secretName} in this namespace has a password that the registry no longer accepts. The one in staging has the current credential.` : `The Secret ${secretName} exists only in staging, and a pod can use only the Secrets of its own namespace. So the pull is sent with no credential.`} The old node had the image already, and never had to pull it.`,
      },
    ],

    fixes: [
      {
        title: 'Copy the current login into this namespace, and replace the pods',
        run: lines(create(secretName), restart()),
        tradeoff: 'The pod template stays as it is. Each copy must be renewed when the password changes.',
      },
      {
        title: "Give the login to the pods' ServiceAccount",
        run: lines(
          create('registry-current'),
          patch('serviceaccount/default', { imagePullSecrets: [{ name: 'registry-current' }] }),
          patchPod({ imagePullSecrets: null }),
        ),
        tradeoff: 'Every new pod of that account gets it, as long as the pod names no pull secret of its own.',
      },
    ],
    shortcuts: [
      stillBroken('never pull', patchContainer({ imagePullPolicy: 'Never' }), 'endpoints'),
      workaround(
        'pull on the node by hand, and never pull again',
        lines(pullOnNode, patchContainer({ imagePullPolicy: 'Never' })),
        'pulls',
      ),
      workaround('pull on the node by hand', lines(pullOnNode, restart()), 'pulls'),
    ],

    lesson: {
      cause: `The pull secret ${secretName} ${isStale ? 'had an old password' : 'existed only in another namespace'}, so the registry refused the pull.`,
      blindSpot:
        'A node that has an image does not pull it again. So the credential could be wrong for months, until a pod came to a new node.',
      prevention:
        'Let one tool copy and renew the credential in every namespace, and try a pull with `imagePullPolicy: Always` after each change of the password.',
      docs: docsAt('tasks/configure-pod-container/pull-image-private-registry'),
    },
  };
};
