import { commandsFor, type FaultMaker, lines, quote, requires, resolveTarget } from 'faultdrill';
import { apiFails, wrongSetting } from '../_apps/bookshop/api.ts';
import { apiSettings } from '../_apps/bookshop/packaging.ts';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

export const fault: FaultMaker = (app, params) => {
  requires(app.packaging?.tool === 'helm', "the bookshop's chart");
  const { kind, name } = resolveTarget(app);
  const { kubectl, workload } = commandsFor(params, app);
  const setting = wrongSetting(app, params);
  const { section, key } = apiSettings[setting.name];
  const helm = (command: string) => `helm ${command} --namespace ${params.namespace}`;
  const deploy = lines(`cd ${quote(params.workspace)}`, app.packaging.deploy);

  return {
    id: 'helm-pending-upgrade',
    hop: 'pod',
    culprits: [
      { kind, name },
      { kind: 'Secret', name: 'sh.helm.release.*' },
    ],
    spoilers: /pending|roll ?back/i,

    // While no pod can be scheduled, Helm is sure to be still waiting when it is killed.
    inject: async ({ sh }) =>
      void (await sh(
        lines(
          'kubectl cordon -l kubernetes.io/os',
          `${deploy} --set api.${section}.${key}=${setting.wrong} --wait >/dev/null 2>&1 &`,
          `${kubectl} wait ${workload} --for jsonpath='{.metadata.generation}'=2 --timeout 90s`,
          'kill -9 $!',
          'kubectl uncordon -l kubernetes.io/os',
        ),
      )),
    async present(context) {
      const revisions = (await context.kube.list('Secret', { owner: 'helm', name: 'bookshop' })).map(
        ({ metadata }) => metadata.labels,
      );
      const [last] = revisions.toSorted((a, b) => Number(b?.version) - Number(a?.version));
      // With no record at all, the objects would be there without a release that knows them.
      return !last || last.status?.startsWith('pending') || setting.isInTemplate(context);
    },
    symptom: 'no deploy could begin',
    symptoms: apiFails,

    hints: [
      {
        text: 'Begin with what the pipeline sees. A dry run of the deploy fails in the same way, and changes nothing.',
        run: `${deploy} --dry-run=server 2>&1 | tail -n 2 || true`,
        shows: /another operation/,
      },
      {
        text: "No other Helm is running. Helm has no server, so all that it knows is in the release's history, which it keeps in Secrets.",
        run: lines(helm('history bookshop'), `${kubectl} get secrets -l owner=helm --show-labels`),
        shows: /pending-upgrade/,
      },
      {
        text: 'The cancelled deploy changed the objects, and was killed before it could record a result. Its revision stays in pending-upgrade, which Helm takes for a lock. A rollback ignores that lock, and ends it.',
      },
    ],

    fixes: [
      {
        title: 'Roll back to the last revision that was deployed',
        run: helm('rollback bookshop 1'),
        tradeoff:
          'It puts the objects back, and the history shows what happened. Make sure first that no deploy is really running.',
      },
      {
        title: "Delete the unfinished revision's Secret, and deploy",
        run: lines(`${kubectl} delete secret -l owner=helm,status=pending-upgrade`, deploy),
        tradeoff: 'Helm forgets that revision, so it would not remove an object that only that revision had created.',
      },
    ],
    shortcuts: [
      workaround('correct the Deployment with kubectl', setting.correction, 'cause'),
      stillBroken(
        'uninstall the release, and install it again',
        lines(helm('uninstall bookshop --wait'), deploy),
        'row',
      ),
    ],

    lesson: {
      cause:
        'A `helm upgrade` was killed while it waited. Its revision stayed in pending-upgrade, and Helm refused each later upgrade.',
      blindSpot:
        'The pods were Ready, and the pipeline showed only a cancelled run. `helm list` hides a pending release unless you give it `--all`.',
      prevention:
        "Give Helm a timeout that is shorter than the pipeline's, and let a deploy that has begun run to its end. Keep a database's claim out of the app's release.",
      docs: docsAt('concepts/workloads/management'),
    },
  };
};
