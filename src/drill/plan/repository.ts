import { dirname } from 'node:path/posix';
import { toYaml } from '../../api/yaml.ts';
import { groupKindOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { quote } from '../../util/quote.ts';
import { type Commit, commitsOf } from './commits.ts';
import { deployCommand, type Plan } from './plan.ts';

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

/** The repository's files after a commit, by path. */
export function filesOf({ app, objects: all }: Plan, { objects, faults }: Commit): Record<string, string> {
  if (!app.packaging)
    return Object.fromEntries(objects.map((object) => [`manifests/${fileNameOf(object, all)}`, toYaml(object)]));
  const files = app.packaging.files(objects);
  for (const fault of faults) fault.breakFiles?.(files);
  return files;
}

/**
 * A script that empties the workspace and, if the app has a repository, writes it there.
 * The folder itself stays, because the player's shell may be in it.
 */
export function workspaceScript(plan: Plan): string {
  const { app, params } = plan;
  const clear = [`mkdir -p ${quote(params.workspace)}`, `cd ${quote(params.workspace)}`, 'rm -rf ./* ./.[!.]*'];
  if (!app.repository) return clear.join('\n');

  const readme = `# ${app.target.name}\n\nTo deploy: \`${deployCommand(plan)}\`\n`;
  const commits = commitsOf(plan).flatMap((commit) => {
    const { change, hoursAgo } = commit;
    const files = filesOf(plan, commit);
    const folders = new Set(Object.keys(files).map(dirname));
    const date = new Date(Date.now() - hoursAgo * 3_600_000).toISOString();
    const [author, message] = [
      `${app.team} team <${app.team}@example.com>`,
      `${change.subject}\n\n${change.body ?? ''}`,
    ];
    return [
      'rm -rf ./*',
      `mkdir -p ${[...folders].map(quote).join(' ')}`,
      ...Object.entries({ 'README.md': readme, ...files }).map(([path, text]) => write(path, text)),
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
    ...commits,
  ].join('\n');
}
