import type { RestoreResult } from '../../staging/blindspot/restore.ts';
import { escapeControls } from '../../util/text.ts';

export function restoreText(
  restored: RestoreResult[],
  { hadFailures, searchedCluster }: { hadFailures: boolean; searchedCluster: boolean },
): string {
  const lines = restored.map(({ namespace, service, message }) => `${namespace}/${service}: ${message}`);
  if (lines.length > 0) return escapeControls(lines.join('\n'));
  if (hadFailures) return 'Nothing was restored.';
  return `Nothing is pending.${searchedCluster ? '' : ' To search a cluster for runs from other machines, add --context.'}`;
}
