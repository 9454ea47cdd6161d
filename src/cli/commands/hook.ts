import { toYaml } from '../../api/yaml.ts';
import { sourceOf } from '../../cluster/images/public.ts';
import { headersSecret, withoutCredentials } from '../../staging/hook/headers.ts';
import { hookObjects } from '../../staging/hook/manifests.ts';
import { parseTarget } from '../../staging/targets.ts';
import { UsageProblem } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import type { CommandContext } from '../context.ts';
import { exportReport } from '../output/export.ts';
import { sealed } from '../output/files.ts';
import { prose } from '../output/print.ts';
import { checkOptionsOf } from './shared/check-options.ts';

export async function run(context: CommandContext, names: string[]): Promise<void> {
  const wrong = names.find((name) => !/^[a-z0-9-]+(:[a-z0-9-]+)?$/i.test(name));
  if (wrong !== undefined)
    throw new UsageProblem(
      `"${wrong}" does not name a Service of the namespace that the hook runs in.`,
      'Write SERVICE or SERVICE:PORT, or nothing for every Service.',
    );
  const targets = names.map((each) => parseTarget(`any/${each}`)).map(({ name, port }) => ({ name, port }));
  const { options, keys } = withoutCredentials(checkOptionsOf({ wait: true, ...context.options }));
  const objects = hookObjects({ targets, options }, context.options.probeImage ?? sourceOf('app'));
  const heading = '# Runs `faultdrill check` after each Helm release or Argo CD sync.\n';
  await exportReport(context, {
    text: () => sealed(context, heading + objects.map(yamlForHelm).join('---\n').trimEnd()),
    json: () =>
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }, null, 2).replace(templateStart, '\\u007b'),
  });
  if (keys.length === 0) return;
  const flags = keys.map((key) => `--from-literal ${quote(`${key}=VALUE`)}`);
  console.error(
    prose(
      `The hook takes its credentials from a Secret, and not from its file. Create that in the release's namespace, with each header's whole value:\n\n    kubectl create secret generic ${headersSecret} ${flags.join(' ')}`,
    ),
  );
}

/** Helm would read this as a template. As an escape in a quoted text, it reaches the cluster with Helm and without. */
const templateStart = /\{(?=\{)/g;

/** A control character makes the library put the text in double quotes. */
function yamlForHelm(object: object): string {
  const marked = JSON.parse(JSON.stringify(object).replace(templateStart, '\\u0001\\u0002'));
  return toYaml(marked).replaceAll('\\x01\\x02', '\\x7b');
}
