import { pendingIds, readEntry } from '../../staging/blindspot/journal.ts';
import { entriesOn, type Restored, restore } from '../../staging/blindspot/restore.ts';
import { explainRefusal, reach } from '../../staging/reach.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import { inert } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';

export async function run(context: CommandContext): Promise<number> {
  const { home, options } = context;
  const restored: Restored[] = [];
  const failures: Problem[] = [];
  /** One run that cannot be put back must not keep the others broken. */
  const attempt = (work: () => Promise<unknown>) =>
    work()
      .catch(explainRefusal)
      .catch((error) =>
        failures.push(error instanceof Problem ? error : new Problem(messageOf(error), 'Run the command again.')),
      );

  const chosen = options.context ? reach(options) : undefined;
  for (const id of pendingIds(home)) {
    await attempt(async () => {
      const entry = readEntry(home, id);
      if (chosen && chosen.access.server !== entry.server) return;
      restored.push(
        await restore(
          chosen ?? reach({ context: entry.context, kubeconfig: options.kubeconfig ?? entry.kubeconfig }),
          home,
          entry,
        ),
      );
    });
  }
  if (chosen) {
    await attempt(async () => {
      // Someone with rights in one namespace may not look in all.
      const entries = await entriesOn(chosen, options.namespace).catch(() =>
        entriesOn(chosen, options.namespace ?? chosen.access.namespace),
      );
      for (const entry of entries) await attempt(async () => restored.push(await restore(chosen, home, entry)));
    });
  }

  for (const { message, next } of failures) console.error(inert(`faultdrill: ${message}\n${next}`));
  const nothing =
    failures.length > 0
      ? 'Nothing was restored.'
      : `Nothing is pending.${chosen ? '' : ' To look in a cluster for runs from other machines, add --context.'}`;
  printResult(
    context,
    { restored, failures: failures.map(({ message }) => message) },
    () =>
      inert(restored.map(({ namespace, service, message }) => `${namespace}/${service}: ${message}`).join('\n')) ||
      nothing,
  );
  return failures[0]?.status ?? exit.ok;
}
