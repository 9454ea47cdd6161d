import { mendKubeconfig } from '../../drill/shell/kubeconfig.ts';
import { workspaceOf } from '../../drill/shell/workspace.ts';
import { playerEnv } from '../../drill/shell/wrappers.ts';
import { currentDrill } from '../../drill/store/current.ts';
import { renewToken } from '../../environment/renew-token.ts';
import type { CommandContext } from '../context.ts';
import { prose } from '../output/print.ts';
import { foreground } from '../shell/foreground.ts';
import { shellCommand } from '../shell/startup-files.ts';
import { runShell } from '../shell/transcribed.ts';

export const stillRunning =
  'The cluster is still running. Run `faultdrill play` to continue, or `faultdrill down` to remove it.';

export async function run(context: CommandContext): Promise<number> {
  const { exam } = currentDrill(context.directory).started;
  const status = await open(context);
  if (context.terminal && !exam) console.log(prose(stillRunning));
  return status;
}

export async function open({ directory, terminal }: CommandContext): Promise<number> {
  const current = currentDrill(directory);
  const { started, ready } = current;
  await mendKubeconfig(current);
  await renewToken(directory);
  if (terminal)
    console.log(
      prose(
        `In this shell \`kubectl\` and \`k\` reach only the drill, and \`debug POD\` opens a toolbox beside a pod. Type ${started.exam ? '' : '`hint`, '}\`verify\` or \`brief\`, and \`exit\` to leave.\n`,
      ),
    );
  if (process.stdin.isTTY) {
    const launch = shellCommand(directory);
    return runShell(directory, launch, { ...playerEnv(directory), ...launch.env }, workspaceOf(directory));
  }
  // Piped commands run without startup files, because those could point kubectl at another cluster. They may name files
  // in the caller's folder.
  return foreground('bash', [], { ...playerEnv(directory), BASH_ENV: '' }, ready.workspace ?? undefined);
}
