import { type FaultMaker, guard, inMain, quote, requires, resolveTarget } from 'faultdrill';
import { apiFails, wrongSetting } from '../_apps/bookshop/api.ts';
import { commitAndDeploy, envPatch, overlayFile } from '../_apps/bookshop/packaging.ts';
import { docsAt, logsOf } from '../_shared/hints.ts';
import { fragileWorkaround, workaround } from '../_shared/shortcuts.ts';

const overlay = 'overlays/production/kustomization.yaml';

/** Each is a target that matches no object, and a sed script that corrects it. */
const mistakes: [{ target: object; correction: string }, ...{ target: object; correction: string }[]] = [
  { target: { kind: 'Deployment', name: 'bookshop-api' }, correction: 's/name: bookshop-api/name: api/' },
  { target: { kind: 'Deployment', labelSelector: 'component=api' }, correction: 's/component=api/app=api/' },
  { target: { group: 'extensions', kind: 'Deployment', name: 'api' }, correction: 's/group: extensions/group: apps/' },
];

export const fault: FaultMaker = (app, params) => {
  requires(app.packaging?.tool === 'kustomize', "the bookshop's kustomization");
  const { kind, name } = resolveTarget(app);
  const { name: setting, right, wrong: development, put, isInTemplate, correction: byHand } = wrongSetting(app, params);
  const { target, correction } = params.draw.pick('mistake', mistakes);
  const inRepository = (command: string) => `cd ${quote(params.workspace)}; ${command}`;
  const commit = (path: string, edit: string) =>
    commitAndDeploy(app, params, path, edit, `Give the API the right ${setting}`);

  return {
    id: 'kustomize-patch-misses',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /\bpatch/i,

    change: { subject: 'Follow the new conventions in the overlay' },
    breakManifests: put,
    breakFiles(files) {
      files[overlay] = overlayFile(params.namespace, [envPatch(setting, right, target)]);
    },
    present: isInTemplate,
    checks: [
      guard(
        'others',
        'The other environments are unchanged',
        async (context) =>
          !(await inMain(context, 'kubectl kustomize overlays/development').catch(() => '')).includes(
            `value: ${development}\n`,
          ) && `The overlay for development no longer has its own ${setting}.`,
      ),
    ],
    symptom: 'the API used a setting from the base',
    symptoms: apiFails,

    hints: [
      {
        text: 'The API fails, although PostgreSQL and Redis work. Its log has a value that nobody wants in production. Find where in the repository that value is.',
        ...logsOf(params, name, /ECONNREFUSED|does not exist/),
      },
      {
        text: `The value of ${setting} is the base's. The overlay for production has the right one, but what counts is the output of kustomize.`,
        run: inRepository(`${app.packaging.render} | grep -A 1 ${setting}`),
        shows: new RegExp(`value: ${development}`),
      },
      {
        text: "The overlay's patch has a `target` that matches no object. A target is a filter, so kustomize applies the patch to nothing, and reports no error. Compare it with the Deployment in the base.",
        run: inRepository(`grep -A 3 target: ${overlay}; head -n 8 base/api-deployment.yaml`),
        shows: /target:/,
      },
    ],

    fixes: [
      {
        title: "Correct the patch's target, commit and deploy",
        run: commit(overlay, correction),
        tradeoff: 'It is the smallest change, but the target can miss in silence again.',
      },
      {
        title: 'Remove the target, commit and deploy',
        run: commit(overlay, '/- target:/,/patch:/{/patch:/!d; s/  patch:/- patch:/;}'),
        tradeoff: 'The patch then names its object itself, and kustomize fails if there is no such object.',
      },
    ],
    shortcuts: [
      workaround(
        'edit the base for everyone',
        commit('base/api-deployment.yaml', `s#value: ${development}#value: ${right}#`),
        'others',
      ),
      fragileWorkaround('edit the Deployment with kubectl', byHand, 'committed'),
    ],

    lesson: {
      cause: `The patch that set ${setting} for production had a target that matched no object, so production got the base's value, ${development}.`,
      blindSpot:
        'A target that matches nothing is not an error. The overlay showed the right value to everyone who read it.',
      prevention:
        'Leave `target` out of a patch for one object, and show the difference in the output of `kubectl kustomize` in each review.',
      docs: docsAt('tasks/manage-kubernetes-objects/kustomization'),
    },
  };
};
