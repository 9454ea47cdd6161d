import {
  commandsFor,
  type FaultMaker,
  labelSelector,
  lines,
  type Pod,
  quote,
  requires,
  resolveTarget,
  selects,
} from 'faultdrill';
import { noEndpoints } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requires(app.target.kind === 'Pod' && app.repository, 'a target that is a bare Pod, deployed from a repository');
  const { name, service, selector } = resolveTarget(app);
  const { kubectl, commit } = commandsFor(params, app);
  const typo = params.draw.pick('key', ['lables', 'labes', 'lebels', 'labells']);
  const file = `${name}-pod.yaml`;
  const repository = `cd ${quote(params.workspace)}`;
  const mend = commit(file, `s/${typo}:/labels:/`, 'Spell labels correctly').replace(
    'apply -f',
    'apply --validate=false -f',
  );
  const labelLive = `${kubectl} label pod ${name} ${labelSelector(selector).replaceAll(',', ' ')}`;

  return {
    id: 'dropped-labels',
    hop: 'endpoints',
    culprits: [{ kind: 'Pod', name }],
    spoilers: new RegExp(`${typo}|misspel|dropped label`, 'i'),

    unvalidated: true,
    breakManifests(manifests) {
      const pod = manifests.get('Pod');
      const { labels, ...rest } = pod.metadata;
      pod.metadata = { ...rest, [typo]: labels };
    },
    // A bare Pod's successor comes from the repository, so that is where the cause lives.
    async present({ kube, sh }) {
      const read = `${repository}; git show HEAD:manifests/${file} | kubectl create --dry-run=client --validate=false -o json -f -`;
      const committed = await sh(read).then(
        (text): Pod => JSON.parse(text),
        () => undefined,
      );
      return (
        committed !== undefined &&
        !selects((await kube.get('Service', service))?.spec.selector, committed.metadata.labels)
      );
    },
    symptoms: noEndpoints,

    hints: [
      {
        text: 'The pod is Ready, but is it an endpoint of its Service? Compare what the Service asks for with what the pod has.',
        run: lines(`${kubectl} describe service ${service}`, `${kubectl} get pod ${name} --show-labels`),
        shows: /Running.*<none>/,
      },
      {
        text: 'The live pod has no labels at all, although its manifest seems to give it two. So they were lost on the way in. Read the manifest as the API server does, not as you expect it to be.',
        run: lines(repository, `head manifests/${file}`),
        shows: new RegExp(`${typo}:`),
      },
      {
        text: `The key is "${typo}". The API server drops fields that it does not know, and the deploy runs with --validate=false, so it says nothing. With validation on, it does.`,
        run: lines(repository, `${kubectl} create --dry-run=server -f manifests/${file} || true`),
        shows: /unknown field/,
      },
    ],

    fixes: [
      {
        title: 'Correct the key, commit and deploy',
        run: mend,
        tradeoff: "A running pod's labels can change, so nothing restarts.",
      },
      {
        title: 'Label the live pod first, and commit afterwards',
        run: lines(labelLive, mend),
        tradeoff: 'It ends the outage a minute sooner, and is sound once the commit follows.',
      },
    ],
    shortcuts: [
      { title: 'label the live pod', run: labelLive, verdict: 'workaround', caughtBy: 'cause', fragile: true },
    ],

    lesson: {
      cause: `The Pod's manifest said "${typo}" for "labels". The field was dropped in silence, and the Service's selector matched nothing.`,
      blindSpot:
        'The deploy ran with validation off. A Deployment would have been rejected, since its selector must match its template; a bare Pod has no such check.',
      prevention: 'Deploy with `--validate=strict`, and run long-lived pods under a Deployment.',
    },
  };
};
