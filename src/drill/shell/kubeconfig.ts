// Without a current context, kubectl would dial its default address, which may be another program's.
import { existsSync, readFileSync } from 'node:fs';
import { playerKubeconfig } from '../../cluster/record.ts';
import type { Current } from '../store/current.ts';

/** A usable kubeconfig has a line for each of these, as JSON or as YAML. grep reads them too. */
export const kubeconfigPatterns = ['current-context"?: *"?[[:alnum:]]', 'server"?: *"?http'];

/** Writes the player's kubeconfig again if it is missing, empty or has lost its context. */
export async function mendKubeconfig({ directory, ready }: Current): Promise<void> {
  const file = playerKubeconfig(directory);
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (kubeconfigPatterns.every((pattern) => new RegExp(pattern.replace('[:alnum:]', '\\w')).test(text))) return;
  const environment = await (await import('../../environment/open.ts')).openEnvironment(directory);
  await environment?.writeKubeconfig(ready.namespace);
  console.error("The drill's kubeconfig was missing or damaged, so it was written again.");
}
