import getPort from 'get-port';
import { scaled } from '../kit/deadline.ts';
import { digest } from '../kit/digest.ts';
import { waitFor } from '../kit/poll.ts';
import { messageOf, nextStepOf, Problem, summaryOf } from '../kit/problem.ts';
import type { Progress } from '../kit/progress.ts';
import { versionOf } from '../kit/versions.ts';
import { auditPolicy } from './audit.ts';
import { recordBaseline } from './baseline/baseline.ts';
import { type Boot, boot } from './boot.ts';
import { attach, type Cluster } from './cluster.ts';
import { kindConfig } from './config.ts';
import { fetchEditor } from './editor.ts';
import { engineName } from './engine.ts';
import { keepFailureLogs } from './failure-logs.ts';
import { systemObstacle } from './health.ts';
import type { Slot } from './home.ts';
import { PullProblem } from './host/pull.ts';
import { fetchImages } from './images.ts';
import { recordSpeedUpFailure, speedUpsFailedRecently, wantsPlain } from './plain.ts';
import { nodePort, writeCluster } from './record.ts';
import { removeCluster } from './remove.ts';
import { withoutSecrets } from './secrets.ts';
import type { Stock } from './supply.ts';
import { dropWarmNodeImage, warmNodeImage } from './warm/node-image.ts';

export function madeFrom({ tools, kubernetes, plainNodeImage, preloaded, etcdTag }: Stock): string {
  const config = kindConfig({ version: versionOf(kubernetes), hostPort: 0, apiPort: 0, etcdTag, scale: 1 });
  const images = [plainNodeImage, ...preloaded.map(({ name }) => name)];
  return digest(JSON.stringify([tools.supply, engineName(tools), images, config, auditPolicy]));
}

/** Makes the slot's cluster, in place of any that it has. If it fails with the speed-ups, it is made without them. */
export async function createCluster(slot: Slot, given: Stock, progress: Progress): Promise<Cluster> {
  for (const { what, cure } of given.warnings) progress.note(`${what} ${cure}`);
  await fetchImages(given.preloaded);
  const stock = { ...given, editor: await fetchEditor(given.editor, progress) };
  const failedBefore = speedUpsFailedRecently(slot.home, madeFrom(stock));
  if (failedBefore) progress.note('Using plain kind, because the speed-ups failed here within the last day.');
  if (wantsPlain() || failedBefore) return attempt({ slot, stock, progress });

  const nodeImage = await warmNodeImage(slot.home, stock, progress);
  return attempt({ slot, stock, progress, nodeImage }).catch((error: unknown) => {
    if (!(error instanceof CreationProblem)) throw error;
    return recreatePlain(slot, stock, progress, `${summaryOf(error)} ${error.whereLogsAre}`);
  });
}

/** Drops what the speed-ups cached, and makes the cluster without them. */
export async function recreatePlain(slot: Slot, stock: Stock, progress: Progress, reason: string): Promise<Cluster> {
  progress.note(`Trying again with plain kind and the stock node image. ${reason}`);
  await removeCluster(slot, stock.tools);
  await dropWarmNodeImage(slot.home, stock);
  const cluster = await attempt({ slot, stock, progress });
  await recordSpeedUpFailure(slot.home, madeFrom(stock));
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
type Attempt = Pick<Boot, 'slot' | 'stock' | 'progress'> & { nodeImage?: string };

async function attempt(options: Attempt): Promise<Cluster> {
  const { slot, stock, progress, nodeImage } = options;
  const create = () =>
    createOn(options, slot.unattended ? undefined : nodePort).catch(async (error: unknown) => {
      // A port that was free can be taken before the engine binds it, as when two drills start together.
      if (!/address already in use|port is already allocated/.test(messageOf(error))) throw error;
      await removeCluster(slot);
      return createOn(options, undefined);
    });
  await removeCluster(slot, stock.tools);
  try {
    return await progress.step(`Creating the cluster${nodeImage ? '' : ' with plain kind'}`, create);
  } catch (error) {
    const logs = await keepFailureLogs(slot, stock.tools, error).catch(() => undefined);
    // If this fails too, the record stays, and `down` or the next start removes the node.
    await removeCluster(slot).catch(() => {});
    if (error instanceof PullProblem) throw error;
    const cures = stock.warnings.map(({ what, cure }) => `${what} ${cure}`);
    throw new CreationProblem(error, [...cures, nextStepOf(error)].join('\n'), logs);
  }
}

/** The baseline is written last, and marks the cluster as whole. */
async function createOn({ slot, stock, progress, nodeImage }: Attempt, port: number | undefined): Promise<Cluster> {
  const record = {
    tools: stock.tools,
    madeFrom: madeFrom(stock),
    hostPort: await getPort({ port }),
    plain: !nodeImage,
  };
  await writeCluster(slot, record);
  await boot({ slot, stock, record, progress, nodeImage: nodeImage ?? stock.plainNodeImage });
  const cluster = await attach(slot, record);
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
