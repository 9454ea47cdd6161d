// While the player reads the menu, another process deploys the drill that they will most likely choose. It is a process
// of its own, so that it can be stopped at any point.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { execa } from 'execa';
import type { Scenario } from '../../../api/scenario.ts';
import { savedFolder } from '../../../cluster/lifecycle/saved-cluster.ts';
import { wantsPlain } from '../../../cluster/plain.ts';
import { readCluster } from '../../../cluster/record.ts';
import { type DeployedAhead, isFree } from '../../../drill/lifecycle/ahead.ts';
import type { ScenarioSelection } from '../../../drill/lifecycle/options.ts';
import { tearDown } from '../../../drill/lifecycle/stop.ts';
import { mainFile } from '../../../drill/shell/wrappers.ts';
import { readTeamNamespace } from '../../../environment/namespace/record.ts';
import { hasEnvironment } from '../../../environment/recorded.ts';
import type { CommandContext } from '../../context.ts';
import { progressFor } from '../../output/spinner.ts';

export interface Ahead {
  /** Returns when the directory is free for this drill. If that is the expected one, it is deployed. */
  choose(chosen: ScenarioSelection): Promise<DeployedAhead | undefined>;
  /** Also removes the cluster, if there was none before. */
  cancel(): Promise<void>;
}

/**
 * It does nothing before the directory's first cluster, because that may need long downloads. Nor does it replace a cluster
 * with one of another size, because the player may well choose a drill for the one that runs.
 */
export function mayDeployAhead({ directory, options }: CommandContext, { nodes = 1 }: Scenario): boolean {
  const cluster = readCluster(directory);
  if (cluster && (cluster.nodeCount ?? 1) !== nodes) return false;
  const isShared = options.context || readTeamNamespace(directory);
  return !isShared && !wantsPlain() && existsSync(savedFolder(directory)) && isFree({ directory });
}

export function beginAhead(context: CommandContext, expected: ScenarioSelection): Ahead {
  const { home, directory } = context;
  const { supply, kubernetes } = context.options;
  const hadCluster = hasEnvironment(directory);
  const input = JSON.stringify({ options: { supply, kubernetes, drill: directory.name }, choice: expected.choice });
  const child = execa(process.execPath, [mainFile(), '__deploy-ahead', input], { stdin: 'ignore', reject: false });
  const hasCluster = Promise.race([once(child.stdout, 'data'), child]);
  const stop = async () => {
    child.kill();
    await child;
  };
  const progress = progressFor(context);
  return {
    async choose(chosen) {
      if (chosen === expected) {
        const { failed, stdout } = await (child.exitCode === null
          ? progress.step('Starting the drill', () => child)
          : child);
        return failed ? undefined : JSON.parse(stdout.slice(stdout.lastIndexOf('\n')));
      }
      if (!hadCluster && (chosen.scenario.nodes ?? 1) === (expected.scenario.nodes ?? 1))
        await progress.step('Creating the cluster', () => hasCluster);
      await stop();
      return undefined;
    },
    async cancel() {
      await stop();
      if (!hadCluster && isFree({ directory })) await tearDown(home, [directory], progress);
    },
  };
}
