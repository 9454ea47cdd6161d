import { ownedBy } from '../../api/manifests.ts';
import { toYaml } from '../../api/yaml.ts';
import { groupKindOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { quote } from '../../util/quote.ts';
import { deployArguments, type Plan } from './plan.ts';

const write = (file: string, text: string): string => `printf %s ${quote(text)} >${quote(file)}`;

/** With these, the player's commits work whatever their own git configuration is. */
const settings =
  '[user]\nname = On-call\nemail = on-call@example.com\n[commit]\ngpgsign = false\n[core]\nhooksPath = .git/hooks\n';

/** Such as catalog-service.yaml. The group is added only where two objects would otherwise share a file. */
function fileNameOf(object: KubeObject, all: KubeObject[]): string {
  const { kind, metadata } = object;
  const hasTwin = all.some((other) => other !== object && other.kind === kind && other.metadata.name === metadata.name);
  return `${metadata.name}-${(hasTwin ? groupKindOf(object) : kind).toLowerCase()}.yaml`;
}

/**
 * A script that empties the workspace and, if the app has a repository, writes it there with a commit for each revision.
 * The folder itself stays, because the player's shell may be in it.
 */
export function workspaceScript(plan: Plan): string {
  const { app, revisions, params } = plan;
  const clear = [`mkdir -p ${quote(params.workspace)}`, `cd ${quote(params.workspace)}`, 'rm -rf ./* ./.[!.]*'];
  if (!app.repository) return clear.join('\n');

  const commits = revisions.flatMap(({ change, objects }, index) => {
    const hoursAgo = 1 + 24 * 9 * (revisions.length - 1 - index);
    const date = new Date(Date.now() - hoursAgo * 3_600_000).toISOString();
    const [author, message] = [
      `${app.team} team <${app.team}@example.com>`,
      `${change.subject}\n\n${change.body ?? ''}`,
    ];
    return [
      ...objects
        .filter(ownedBy(app))
        .map((object) => write(`manifests/${fileNameOf(object, objects)}`, toYaml(object))),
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
