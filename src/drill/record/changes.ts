import type { DrillDirectory } from '../../cluster/home.ts';
import { shortName } from '../../cluster/node-names.ts';
import type { Environment } from '../../environment/environment.ts';
import { openEnvironment } from '../../environment/open.ts';
import { podChanges, volumeChanges } from '../changes/in-pods.ts';
import { deletedCulprits, objectChanges } from '../changes/net.ts';
import { nodeChanges } from '../changes/node.ts';
import { readPlayed } from '../changes/played.ts';
import { hiding } from '../changes/secrets.ts';
import { alteredSettings } from '../database/ask.ts';
import { changesInPods, lineOf } from '../ledger/shells.ts';
import type { RunningDrill } from '../running.ts';
import { openLog } from '../store/current.ts';
import { currentFaults, currentOutage } from '../store/events.ts';
import type { DrillLog } from '../store/log.ts';
import { readOutage } from '../store/outage.ts';
import { type Report, trafficFlows } from '../store/verdict.ts';
import { knownSecrets, recordActivity } from './activity.ts';

/** Logs a verdict, after what the player did to earn it. */
export async function recordVerdict(log: DrillLog, drill: RunningDrill, report: Report, askedAt: Date): Promise<void> {
  const { environment } = drill;
  const { directory } = environment;
  if (report.status !== 'unknown') await recordActivity(directory, environment, drill.judged);
  if (trafficFlows(report)) await recordChanges(directory, drill);
  const hide = hiding(readOutage(directory)?.secrets ?? []);
  const checks = report.checks.map((check) => ({ ...check, evidence: hide(check.evidence) }));
  log.append({ type: 'verified', ...report, checks, askedAt: askedAt.toISOString() });
}

/**
 * Logs how the cluster differs from the start of the outage. Nothing is logged if the cluster does not answer. `flowing`
 * is the drill, if its traffic has just been seen to flow.
 */
export async function recordChanges(directory: DrillDirectory, flowing?: RunningDrill): Promise<void> {
  const [log, outage] = [openLog(directory), readOutage(directory)];
  const events = log?.read() ?? [];
  const ready = currentOutage(events);
  if (!log || !ready || !outage) return;
  const faults = currentFaults(events);
  const compare = async (environment: Environment) => {
    const { node, nodes } = environment;
    const changesOn = (name: string, index: number) => {
      const start = [outage.node, ...(outage.workers ?? [])][index];
      const title = nodes.length > 1 ? `node ${shortName(name)}` : 'the node';
      return node && start ? nodeChanges((script) => node(script, name), start, faults, title) : [];
    };
    const [played, onNode] = await Promise.all([
      flowing?.judged ?? readPlayed(environment),
      Promise.all(nodes.map(changesOn)).then((changes) => changes.flat()),
    ]);
    const settings = flowing ? await alteredSettings(flowing.context, played) : {};
    const inVolumes = volumeChanges(played, faults);
    const texts = [
      played.changed.map(({ after }) => after),
      onNode,
      inVolumes,
      changesInPods(played).map(lineOf),
      settings,
    ];
    const hide = hiding(await knownSecrets(environment, texts));
    const situation = { faults, namespace: ready.namespace, trafficFlows: flowing !== undefined, hide };
    const inObjects = [...objectChanges(played.changed, situation), ...deletedCulprits(played, faults)];
    return [...inObjects, ...hide([...podChanges(played, faults, inObjects, settings), ...inVolumes, ...onNode])];
  };
  const changes = await Promise.resolve(flowing?.environment ?? openEnvironment(directory))
    .then((environment) => environment && compare(environment))
    .catch(() => undefined);
  if (changes) log.append({ type: 'changes', changes });
}
