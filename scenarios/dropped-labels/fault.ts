import {
  commandsFor,
  type FaultMaker,
  type KubeObject,
  labelSelector,
  lines,
  quote,
  requires,
  resolveTarget,
  selects,
  templateOf,
} from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { fragileWorkaround, workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { printDeployment } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  requires(app.target.kind === 'Pod' && app.repository, 'a target that is a bare Pod, deployed from a repository');
  const { name, service, selector } = resolveTarget(app);
  const { kubectl, commit } = commandsFor(params, app);
  const typo = params.draw.pick('key', ['lables', 'labes', 'lebels', 'labells']);
  const file = `${name}-pod.yaml`;
  const repository = `cd ${quote(params.workspace)}`;
  const deploy = (edit: string, message: string) =>
    commit(file, edit, message).replace('apply -f', 'apply --validate=false -f');
  const commitFix = deploy(`s/${typo}:/labels:/`, 'Spell labels correctly');
  const labelLive = `${kubectl} label pod ${name} ${labelSelector(selector).replaceAll(',', ' ')}`;

  return {
    id: 'dropped-labels',
    hop: 'endpoints',
    culprits: [{ kind: 'Pod', name }],
    repairs: [{ kind: 'Deployment', name }],
    spoilers: new RegExp(`${typo}|misspel|dropped label`, 'i'),

    breakManifests(manifests) {
      manifests.skipsValidation = true;
      const pod = manifests.get('Pod');
      const { labels, ...rest } = pod.metadata;
      pod.metadata = { ...rest, [typo]: labels };
    },
    // A bare Pod is recreated from the repository, so the cause is in the committed manifest, not in the live pod.
    async present({ kube, sh }) {
      const read = `${repository}; git show main:manifests/${file} | kubectl create --dry-run=client --validate=false -o json -f -`;
      const committed = await sh(read).then(
        (text): KubeObject => JSON.parse(text),
        () => undefined,
      );
      if (!committed) return false;
      const { selector: wanted } = (await kube.get('Service', service))?.spec ?? {};
      return typo in committed.metadata || !selects(wanted, templateOf(committed).metadata?.labels);
    },
    symptom: 'a ready pod was not an endpoint',
    symptoms: noEndpoints,

    hints: [
      {
        text: "The pod is Ready, but is it an endpoint of its Service? Compare the Service's selector with the pod's labels.",
        run: lines(`${kubectl} describe service ${service}`, `${kubectl} get pod ${name} --show-labels`),
        shows: /Running.*<none>/,
      },
      {
        text: "The live pod has no labels, although its manifest seems to set two. So they were lost when the manifest was applied. Read the manifest's field names letter by letter.",
        run: lines(repository, `head manifests/${file}`),
        shows: new RegExp(`${typo}:`),
      },
      {
        text: `The manifest says "${typo}" instead of "labels". The deploy uses --validate=false, so the API server drops the unknown field without an error or a warning. With validation on, it rejects the manifest.`,
        run: lines(repository, `${kubectl} create --dry-run=server -f manifests/${file} || true`),
        shows: /unknown field/,
      },
    ],

    fixes: [
      {
        title: 'Correct the field name, commit and deploy',
        run: commitFix,
        tradeoff: 'The labels of a running pod can be changed, so the pod does not restart.',
      },
      {
        title: 'Label the live pod first, and commit afterwards',
        run: lines(labelLive, commitFix),
        tradeoff: 'It ends the outage a little sooner, but the fix is complete only when you commit it.',
      },
      {
        title: 'Replace the Pod with a Deployment, commit and deploy',
        run: lines(
          repository,
          `${printDeployment(app, `sed -E 's/${typo}:/labels:/; /^(apiVersion|kind):/d' manifests/${file}`)} >manifests/${name}-deployment.yaml`,
          `git rm --quiet manifests/${file}`,
          "git add manifests; git commit -m 'Run it under a Deployment'",
          `${kubectl} delete pod ${name}`,
          `${kubectl} apply -f manifests/`,
        ),
        tradeoff:
          'It is a larger change. But a lost pod is then replaced, and the API server would refuse this mistake.',
      },
    ],
    shortcuts: [
      workaround(
        'add the labels, and leave the misspelt field',
        deploy(`s/${typo}:/labels: ${JSON.stringify(selector)}\\\n  &/`, 'Add labels'),
        'cause',
      ),
      fragileWorkaround('label the live pod', labelLive, 'cause'),
    ],

    lesson: {
      cause: `The Pod's manifest said "${typo}" instead of "labels". The API server dropped the unknown field, so the pod had no labels and the Service's selector did not match it.`,
      blindSpot:
        "The deploy ran with validation off, so it reported no error. The same mistake in a Deployment's pod template would have been rejected, because the Deployment's selector must match the template's labels. A bare Pod has no such check.",
      prevention: 'Deploy with `--validate=strict`, and run long-lived pods under a Deployment.',
      docs: docsAt('concepts/overview/working-with-objects/labels'),
    },
  };
};
