import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../cluster/run.ts';
import { ownedBy } from '../kit/manifests.ts';
import { toYaml } from '../kit/yaml.ts';
import { deployArguments, type Plan } from './plan.ts';

/** Unsets what would point git at another repository, as inside a git hook. */
export const ownRepository = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Empties the workspace. The folder itself stays, because the player's shell may be in it. */
export async function clearWorkspace(workspace: string): Promise<void> {
  await mkdir(workspace, { recursive: true });
  for (const name of await readdir(workspace)) await rm(join(workspace, name), { recursive: true, force: true });
}

/** Writes the team's manifests as a git repository, a commit for each revision. */
export async function writeRepository(plan: Plan): Promise<void> {
  const { app, revisions } = plan;
  const { workspace } = plan.setting;
  const git = (args: string[], env = {}) =>
    run('git', args, { cwd: workspace, env: { ...ownRepository, GIT_CONFIG_GLOBAL: '/dev/null', ...env } });
  await git(['-c', 'init.defaultBranch=main', 'init', '--quiet']);
  // The player's commits must work whatever their own configuration has or lacks.
  const settings =
    '[user]\nname = On-call\nemail = on-call@example.com\n[commit]\ngpgsign = false\n[core]\nhooksPath = .git/hooks\n';
  await writeFile(join(workspace, '.git/config'), settings, { flag: 'a' });
  await writeFile(join(workspace, '.gitignore'), '*.bak\n');
  await writeFile(
    join(workspace, 'README.md'),
    `# ${app.target.name}\n\nTo deploy: \`kubectl ${deployArguments(plan)}\`\n`,
  );
  await mkdir(join(workspace, 'manifests'));

  for (const [index, { change, objects }] of revisions.entries()) {
    for (const object of objects.filter(ownedBy(app))) {
      const file = `${object.metadata.name}-${object.kind.toLowerCase()}.yaml`;
      await writeFile(join(workspace, 'manifests', file), toYaml(object));
    }
    const hoursAgo = 1 + 24 * 9 * (revisions.length - 1 - index);
    const date = new Date(Date.now() - hoursAgo * 3_600_000).toISOString();
    const author = `${app.team} team <${app.team}@example.com>`;
    await git(['add', '--all']);
    const message = [change.subject, change.body ?? ''].join('\n\n');
    await git(['commit', '--quiet', '--allow-empty', '--author', author, '--date', date, '--message', message], {
      GIT_COMMITTER_DATE: date,
    });
  }
}
