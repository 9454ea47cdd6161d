import { fullName } from '../../../kube/image.ts';
import { messageOf, Problem } from '../../../util/problem.ts';
import type { Progress, ShowDetail } from '../../../util/progress.ts';
import { type RunOptions, run } from '../../../util/run.ts';
import { megabytes } from '../../../util/text.ts';
import { type Engine, engine, engineName, pullEnv } from '../../engine.ts';
import { imageSizes, overriddenImage, overrideVariable, type PulledRole } from '../../images/public.ts';
import type { EngineTools } from '../../tools.ts';
import { diagnosePull, missingPlatform } from './pull-errors.ts';

/** A failed pull. The speed-ups did not cause it, so callers do not retry without them. */
export class PullProblem extends Problem {}

export interface Pull {
  source: string;
  /** Unset for a scenario's own image. */
  role?: PulledRole;
}

interface LocalImage {
  Id: string;
  Architecture: string;
  Size: number;
}

export const inspectImage = (tools: Engine, name: string): Promise<LocalImage | undefined> =>
  engine(tools, ['image', 'inspect', name]).then(
    (printed) => JSON.parse(printed)[0],
    () => undefined,
  );

export const isPulled = async (tools: EngineTools, source: string): Promise<boolean> =>
  (await inspectImage(tools, source))?.Architecture === tools.architecture;

/** Pulls the image for the engine's platform, unless the engine has it. */
export async function pullImage(tools: EngineTools, { source, role }: Pull, progress: Progress): Promise<void> {
  const { architecture } = tools;
  const before = await inspectImage(tools, source);
  if (before?.Architecture === architecture) return;

  const failed = { source, architecture, engine: engineName(tools), override: role && overrideVariable(role) };
  const fail = (error?: unknown): never => {
    const printed = error ? messageOf(error) : '';
    const { cause, fix } = before || !error ? missingPlatform(failed) : diagnosePull(printed, failed);
    throw new PullProblem(`Could not pull ${source}. ${cause}\n${printed}`.trim(), fix);
  };
  // Use the full name, because Podman would prompt for the registry of a short name.
  const args = ['pull', '--platform', `linux/${architecture}`, fullName(source)];
  const pull = (options: RunOptions) => run(tools.engine, args, { env: pullEnv(tools), seconds: 3600, ...options });
  // Engines draw progress bars only on a terminal. Podman draws them on stderr, so its error cannot be captured there.
  // After a failure, run the pull again to capture the error.
  const onTerminal = () =>
    engineName(tools) === 'docker' ? pull({ show: 'stdout' }) : pull({ show: 'stderr' }).catch(() => pull({}));

  const size = role && !overriddenImage(role) ? `, about ${imageSizes[role].download} MB` : '';
  await progress.step(`Pulling ${source.split('@')[0]}${size}`, async (report) => {
    await (progress.withSpinnerPaused?.(onTerminal) ?? pull({ onLine: countLayers(report) })).catch(fail);
    const pulled = await inspectImage(tools, source);
    // If a single-platform image is for the wrong platform, the engine only prints a warning.
    if (pulled?.Architecture !== architecture) fail();
    report(megabytes(pulled?.Size ?? 0));
  });
}

/** Counts finished layers from the lines in which Docker prints each layer's state. */
function countLayers(report: ShowDetail): (line: string) => void {
  const isDone = new Map<string, boolean>();
  return (line) => {
    const [, layer, state = ''] = /^([\da-f]{12}): (.*)/.exec(line) ?? [];
    if (!layer) return;
    isDone.set(layer, isDone.get(layer) || /complete|exists/.test(state));
    report(`${[...isDone.values()].filter(Boolean).length} of ${isDone.size} layers`);
  };
}
