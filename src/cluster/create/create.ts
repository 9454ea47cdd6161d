import getPort from 'get-port';
import { scaled } from '../../util/deadline.ts';
import { digest } from '../../util/digest.ts';
import { waitFor } from '../../util/poll.ts';
import { messageOf, nextStepOf, Problem, summaryOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { withoutSecrets } from '../../util/secrets.ts';
import { auditPolicy } from '../audit.ts';
import { recordBaseline } from '../baseline/baseline.ts';
import { attach, type Cluster } from '../cluster.ts';
import { engineName } from '../engine.ts';
import { systemObstacle } from '../health.ts';
import type { DrillDirectory } from '../home.ts';
import { fetchImages } from '../images/images.ts';
import { recordSpeedUpFailure, speedUpsFailedRecently, wantsPlain } from '../plain.ts';
import { nodePort, writeCluster } from '../record.ts';
import { removeCluster } from '../remove.ts';
import { PullProblem } from '../supplies/host/pull.ts';
import type { Artifacts } from '../supplies/supply.ts';
import { versionOf } from '../versions.ts';
import { type Boot, boot } from './boot.ts';
import { kindConfig } from './config.ts';
import { fetchEditor } from './editor.ts';
import { keepFailureLogs } from './failure-logs.ts';
import { dropWarmNodeImage, warmNodeImage } from './warm-image.ts';

export function madeFrom({ tools, kubernetes, plainNodeImage, preloaded, etcdTag }: Artifacts): string {
  const config = kindConfig({ version: versionOf(kubernetes), hostPort: 0, apiPort: 0, etcdTag, scale: 1 });
  const images = [plainNodeImage, ...preloaded.map(({ name }) => name)];
  return digest(JSON.stringify([tools.supply, engineName(tools), images, config, auditPolicy]));
}

/** Makes the slot's cluster, in place of any that it has. If it fails with the speed-ups, it is made without them. */
export async function createCluster(directory: DrillDirectory, given: Artifacts, progress: Progress): Promise<Cluster> {
  for (const { what, cure } of given.warnings) progress.note(`${what} ${cure}`);
  await fetchImages(given.preloaded);
  const artifacts = { ...given, editor: await fetchEditor(given.editor, progress) };
  const failedBefore = speedUpsFailedRecently(directory.home, madeFrom(artifacts));
  if (failedBefore) progress.note('Using plain kind, because the speed-ups failed here within the last day.');
  if (wantsPlain() || failedBefore) return attempt({ directory, artifacts, progress });

  const nodeImage = await warmNodeImage(directory.home, artifacts, progress);
  return attempt({ directory, artifacts, progress, nodeImage }).catch((error: unknown) => {
    if (!(error instanceof CreationProblem)) throw error;
    return recreatePlain(directory, artifacts, progress, `${summaryOf(error)} ${error.whereLogsAre}`);
  });
}

/** Drops what the speed-ups cached, and makes the cluster without them. */
export async function recreatePlain(
  directory: DrillDirectory,
  artifacts: Artifacts,
  progress: Progress,
  reason: string,
): Promise<Cluster> {
  progress.note(`Trying again with plain kind and the stock node image. ${reason}`);
  await removeCluster(directory, artifacts.tools);
  await dropWarmNodeImage(directory.home, artifacts);
  const cluster = await attempt({ directory, artifacts, progress });
  await recordSpeedUpFailure(directory.home, madeFrom(artifacts));
  return cluster;
}

class CreationProblem extends Problem {
  readonly whereLogsAre: string;

  constructor(error: unknown, cure: string, logs: string | undefined) {
    const whereLogsAre = logs ? `kind's logs, with secrets removed, are in ${logs}` : 'No logs could be saved.';
    super(withoutSecrets(messageOf(error)), `${cure}\n${whereLogsAre}`);
    this.whereLogsAre = whereLogsAre;
  }
}

/** With no `nodeImage`, the cluster is plain. */
type Attempt = Pick<Boot, 'directory' | 'artifacts' | 'progress'> & { nodeImage?: string };

async function attempt(options: Attempt): Promise<Cluster> {
  const { directory, artifacts, progress, nodeImage } = options;
  const create = () =>
    createOn(options, directory.unattended ? undefined : nodePort).catch(async (error: unknown) => {
      // A port that was free can be taken before the engine binds it, as when two drills start together.
      if (!/address already in use|port is already allocated/.test(messageOf(error))) throw error;
      await removeCluster(directory);
      return createOn(options, undefined);
    });
  await removeCluster(directory, artifacts.tools);
  try {
    return await progress.step(`Creating the cluster${nodeImage ? '' : ' with plain kind'}`, create);
  } catch (error) {
    const logs = await keepFailureLogs(directory, artifacts.tools, error).catch(() => undefined);
    // If this fails too, the record stays, and `down` or the next start removes the node.
    await removeCluster(directory).catch(() => {});
    if (error instanceof PullProblem) throw error;
    const cures = artifacts.warnings.map(({ what, cure }) => `${what} ${cure}`);
    throw new CreationProblem(error, [...cures, nextStepOf(error)].join('\n'), logs);
  }
}

/** The baseline is written last, and marks the cluster as whole. */
async function createOn(
  { directory, artifacts, progress, nodeImage }: Attempt,
  port: number | undefined,
): Promise<Cluster> {
  const record = {
    tools: artifacts.tools,
    madeFrom: madeFrom(artifacts),
    hostPort: await getPort({ port }),
    plain: !nodeImage,
  };
  await writeCluster(directory, record);
  await boot({ directory, artifacts, record, progress, nodeImage: nodeImage ?? artifacts.plainNodeImage });
  const cluster = await attach(directory, record);
  await Promise.all([
    // On a new cluster a ready CoreDNS shows that the control plane works, seconds before its own pods say so.
    waitFor('the cluster to be ready', () => systemObstacle(cluster.kube, []), 180, 100),
    waitFor('kube-proxy to write its rules', () => cluster.node(askThroughService()).then(() => undefined), 180),
  ]);
  await recordBaseline(cluster);
  return cluster;
}

const askThroughService = (): string =>
  `curl --silent --insecure --fail --max-time ${scaled(700) / 1000} https://10.96.0.1/livez`;
