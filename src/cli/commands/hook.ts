import { toYaml } from '../../api/yaml.ts';
import { sourceOf } from '../../cluster/images/public.ts';
import { hookObjects } from '../../staging/hook/manifests.ts';
import { parseTarget } from '../../staging/targets.ts';
import { exit, Problem } from '../../util/problem.ts';
import type { CommandContext } from '../context.ts';
import { exportReport } from '../output/export.ts';
import { checkOptionsOf } from './shared/check-options.ts';

export async function run(context: CommandContext, names: string[]): Promise<void> {
  const wrong = names.find((name) => !/^[a-z0-9-]+(:[a-z0-9-]+)?$/i.test(name));
  if (wrong !== undefined)
    throw new Problem(
      `"${wrong}" does not name a Service of the namespace that the hook runs in.`,
      'Write SERVICE or SERVICE:PORT, or nothing for every Service.',
      exit.usage,
    );
  const targets = names.map((each) => parseTarget(`any/${each}`)).map(({ name, port }) => ({ name, port }));
  const options = checkOptionsOf({ wait: true, ...context.options });
  const objects = hookObjects({ targets, options }, context.options.probeImage ?? sourceOf('app'));
  const heading =
    '# Runs `faultdrill check` after each Helm release or Argo CD sync. `faultdrill hook` wrote this file.\n';
  await exportReport(context, {
    text: () =>
      heading +
      objects
        .map((object) => toYaml(JSON.parse(JSON.stringify(object))))
        .join('---\n')
        .trimEnd(),
    json: () => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }, null, 2),
  });
}
