import { type FaultMaker, guard, inMain, lines, quote, requires, resolveTarget } from 'faultdrill';
import { apiFails, wrongSetting } from '../_apps/bookshop/api.ts';
import { apiSettings, commitAndDeploy } from '../_apps/bookshop/packaging.ts';
import { docsAt, logsOf } from '../_shared/hints.ts';
import { fragileWorkaround, workaround } from '../_shared/shortcuts.ts';

const file = 'production.yaml';

export const fault: FaultMaker = (app, params) => {
  requires(app.packaging?.tool === 'helm', "the bookshop's chart");
  const { kind, name } = resolveTarget(app);
  const { name: setting, right, wrong: development, put, isInTemplate, correction } = wrongSetting(app, params);
  const { section, key } = apiSettings[setting];
  const inRepository = (command: string) => `cd ${quote(params.workspace)}; ${command}`;
  const [line, misplaced] = [`    ${key}: ${right}\n`, `  ${key}: ${right}\n`];
  const commit = (path: string, edit: string) =>
    commitAndDeploy(app, params, path, edit, `Give the API the right ${setting}`);

  return {
    id: 'helm-values-typo',
    hop: 'process',
    culprits: [{ kind, name }],
    spoilers: /indent/i,

    change: { subject: 'Tidy the values for production' },
    breakManifests: put,
    breakFiles(files) {
      // The section keeps another key, because Helm would delete the defaults of an empty one.
      const others = (files[file] ?? '').replace(`    ${key}: ${development}\n`, '');
      files[file] = others.replace(
        new RegExp(`  ${section}:\\n(    .*\\n)*`),
        (text) => `${text}    timeout: 2s\n${misplaced}`,
      );
    },
    present: isInTemplate,
    checks: [
      guard(
        'defaults',
        "The chart's defaults still suit a developer's machine",
        async (context) =>
          !new RegExp(`value: ['"]?${development}\\b`).test(
            await inMain(context, 'helm template bookshop ./chart').catch(() => `value: ${development}`),
          ) && `The chart now gives every user production's ${setting}. That belongs in ${file}.`,
      ),
    ],
    symptom: 'the API used a setting from development',
    symptoms: apiFails,

    hints: [
      {
        text: `The stores work, and the API fails. Compare what its log says with what ${file} says.`,
        ...logsOf(params, name, /ECONNREFUSED|does not exist/),
      },
      {
        text: `The pods have the chart's default for ${setting}, so the value for production never reached the template. Ask Helm which values it used, and find the one that the template reads.`,
        run: lines(
          `helm get values bookshop --namespace ${params.namespace} --all`,
          inRepository('grep -r .Values chart/templates'),
        ),
        shows: new RegExp(`${key}: ${development}`),
      },
      {
        text: `In ${file}, \`${key}\` is indented by two spaces too few. So it is api.${key}, which no template reads, and not api.${section}.${key}. Helm accepts any value without a word, unless the chart has a schema.`,
        run: inRepository(`cat ${file}`),
        shows: new RegExp(`^${misplaced}`, 'm'),
      },
    ],

    fixes: [
      {
        title: 'Indent the value, commit and deploy',
        run: commit(file, `s#^${misplaced.trimEnd()}#${line.trimEnd()}#`),
        tradeoff: 'The repository and the cluster agree again, and the next deploy keeps the fix.',
      },
      {
        title: 'Revert the commit, and deploy',
        run: lines(
          inRepository('git revert --no-edit $(git log --format=%H --grep "Tidy the values")'),
          app.packaging.deploy,
        ),
        tradeoff: 'You need not understand the mistake first, but the rest of that commit is undone too.',
      },
    ],
    shortcuts: [
      fragileWorkaround('edit the Deployment with kubectl', correction, 'committed'),
      fragileWorkaround(
        'give the value with --set',
        inRepository(`${app.packaging.deploy} --set api.${section}.${key}=${right}`),
        'committed',
      ),
      workaround(
        "change the chart's default",
        commit('chart/values.yaml', `s#${key}: ${development}#${key}: ${right}#`),
        'defaults',
      ),
    ],

    lesson: {
      cause: `In ${file}, \`${key}\` had the wrong indentation, so it was not under api.${section}. The template got the chart's default, ${development}.`,
      blindSpot:
        'The file was valid YAML, and had the right text in it. Helm ignores a value that no template reads, and the default gave a Deployment that started and became Ready.',
      prevention:
        'Give the chart a values.schema.json that forbids unknown keys, and review the difference in the output of `helm template`, not only in the values.',
      docs: docsAt('concepts/workloads/management'),
    },
  };
};
