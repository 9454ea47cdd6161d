import { toYaml } from '../../api/yaml.ts';
import { groupKindOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { quote } from '../../util/quote.ts';
import { commitsOf } from './commits.ts';
import { deployArguments, type Plan } from './plan.ts';

const write = (file: string, text: string): string => `printf %s ${quote(text)} >${quote(file)}`;

/** With these, the player's commits work whatever their own git configuration is. */
const settings =
  '[user]\nname = On-call\nemail = on-call@example.com\n[commit]\ngpgsign = false\n[core]\nhooksPath = .git/hooks\n';

/** Such as catalog-service.yaml. The group is added only where two objects would otherwise share a file. */
function fileNameOf(object: KubeObject, all: KubeObject[]): string {
  const { kind, metadata } = object;
  const hasTwin = all.some(
    (other) =>
      other.kind === kind && other.metadata.name === metadata.name && groupKindOf(other) !== groupKindOf(object),
  );
  return `${metadata.name}-${(hasTwin ? groupKindOf(object) : kind).toLowerCase()}.yaml`;
}

/**
 * A script that empties the workspace and, if the app has a repository, writes it there.
 * The folder itself stays, because the player's shell may be in it.
 */
export function workspaceScript(plan: Plan): string {
  const { app, params } = plan;
  const clear = [`mkdir -p ${quote(params.workspace)}`, `cd ${quote(params.workspace)}`, 'rm -rf ./* ./.[!.]*'];
  if (!app.repository) return clear.join('\n');

  const commits = commitsOf(plan).flatMap(({ change, objects, hoursAgo }) => {
    const date = new Date(Date.now() - hoursAgo * 3_600_000).toISOString();
    const [author, message] = [
      `${app.team} team <${app.team}@example.com>`,
      `${change.subject}\n\n${change.body ?? ''}`,
    ];
    return [
      'rm -f manifests/*',
      ...objects.map((object) => write(`manifests/${fileNameOf(object, plan.objects)}`, toYaml(object))),
      'git add --all',
      `GIT_COMMITTER_DATE=${date} git commit --quiet --allow-empty --author ${quote(author)} --date ${date} --message ${quote(message)}`,
    ];
  });
  return [
    ...clear,
    'export GIT_CONFIG_GLOBAL=/dev/null',
    'git -c init.defaultBranch=main init --quiet',
    `printf %s ${quote(settings)} >>.git/config`,
    write('.gitignore', '*.bak\n'),
    write('README.md', `# ${app.target.name}\n\nTo deploy: \`kubectl ${deployArguments(plan)}\`\n`),
    'mkdir manifests',
    ...commits,
  ].join('\n');
}
