import { currentDrill } from '../../drill/current.ts';
import { playerEnv } from '../../drill/wrappers.ts';
import type { Context } from '../context.ts';
import { foreground } from '../foreground.ts';
import { prose } from '../print.ts';
import { launchOf } from '../startup-files.ts';

export async function run({ slot, terminal }: Context): Promise<number> {
  const { started, ready } = currentDrill(slot);
  // Commands from a pipe run with no start-up file that could aim them elsewhere.
  const launch = process.stdin.isTTY
    ? launchOf(slot, started.title)
    : { program: 'bash', args: [], env: { BASH_ENV: '' } };
  if (terminal)
    console.log(
      prose('In this shell kubectl reaches only the drill. Type `hint`, `verify` or `brief`, and `exit` to leave.\n'),
    );
  const status = await foreground(
    launch.program,
    launch.args,
    { ...playerEnv(slot), ...launch.env },
    ready.workspace ?? undefined,
  );
  if (terminal)
    console.log(prose('The cluster is still running. `faultdrill play` goes on, and `faultdrill down` removes it.'));
  return status;
}
