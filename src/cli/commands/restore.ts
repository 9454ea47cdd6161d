import { pendingIds, readEntry } from '../../staging/blindspot/journal.ts';
import { entriesInCluster, type RestoreResult, restore } from '../../staging/blindspot/restore.ts';
import { connectToCluster, explainApiError } from '../../staging/connection.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import { escapeControls } from '../../util/text.ts';
import type { CommandContext } from '../context.ts';
import { printResult } from '../output/print.ts';
import { restoreText } from '../output/restore.ts';

export async function run(context: CommandContext): Promise<number> {
  const { home, options } = context;
  const restored: RestoreResult[] = [];
  const failures: Problem[] = [];
  /** Records a failure and continues, so that one failed restore does not block the others. */
  const attempt = (work: () => Promise<unknown>) =>
    work()
      .catch(explainApiError)
      .catch((error) =>
        failures.push(error instanceof Problem ? error : new Problem(messageOf(error), 'Run the command again.')),
      );

  const chosen = options.context ? connectToCluster(options) : undefined;
  for (const id of pendingIds(home)) {
    await attempt(async () => {
      const entry = readEntry(home, id);
      if (chosen && chosen.access.server !== entry.server) return;
      restored.push(
        await restore(
          chosen ?? connectToCluster({ context: entry.context, kubeconfig: options.kubeconfig ?? entry.kubeconfig }),
          home,
          entry,
        ),
      );
    });
  }
  if (chosen) {
    await attempt(async () => {
      // A user with permissions in only one namespace may not list Jobs in all namespaces.
      const entries = await entriesInCluster(chosen, options.namespace).catch(() =>
        entriesInCluster(chosen, options.namespace ?? chosen.access.namespace),
      );
      for (const entry of entries) await attempt(async () => restored.push(await restore(chosen, home, entry)));
    });
  }

  for (const { message, next } of failures) console.error(escapeControls(`faultdrill: ${message}\n${next}`));
  printResult(context, { restored, failures: failures.map(({ message }) => message) }, () =>
    restoreText(restored, { hadFailures: failures.length > 0, searchedCluster: Boolean(chosen) }),
  );
  return failures[0]?.status ?? exit.ok;
}
