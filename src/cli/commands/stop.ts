import { stopDrill } from '../../drill/stop.ts';
import type { Context } from '../context.ts';
import { answer, prose } from '../print.ts';

export async function run(context: Context): Promise<void> {
  await stopDrill(context.slot);
  answer(context, { stopped: true }, () =>
    prose('The drill has ended. Its cluster is kept for the next one; `faultdrill down` removes it.'),
  );
}
