import getPort from 'get-port';
import { scaled } from '../../util/deadline.ts';
import { digest } from '../../util/digest.ts';
import { waitFor } from '../../util/poll.ts';
import { messageOf, nextStepOf, Problem, summaryOf } from '../../util/problem.ts';
import { withoutSecrets } from '../../util/secrets.ts';
import { auditPolicy } from '../audit.ts';
import { recordBaseline } from '../baseline/baseline.ts';
import { factsScript } from '../baseline/node.ts';
import { snapshotObjects } from '../baseline/snapshot.ts';
import { attach, type Cluster } from '../cluster.ts';
import { engineName } from '../engine.ts';
import { nodeTrafficCure, whyPodsAreUnreachable, whyRoutesAreMissing, whySystemIsNotReady } from '../health.ts';
import { fetchImages } from '../images/images.ts';
import { recordSpeedUpFailure, speedUpsFailedRecently, wantsPlain } from '../plain.ts';
import { nodePort, writeCluster } from '../record.ts';
import { PullProblem } from '../supplies/host/pull.ts';
import type { Artifacts } from '../supplies/supply.ts';
import type { Image } from '../tools.ts';
import { versionOf } from '../versions.ts';
import { type BootOptions, boot, siteSettings } from './boot.ts';
import { kindConfig } from './config.ts';
import { fetchEditor } from './editor.ts';
import { saveFailureLogs } from './failure-logs.ts';
import { IsolationProblem, isolate, isolationScript } from './isolate.ts';
import { connectPods } from './pod-network.ts';
import { removeCluster } from './remove.ts';
import { readSavedCluster, removeSavedClusters, saveCluster } from './saved-cluster.ts';
import { awaitProxy } from './tune.ts';
import { removeWarmNodeImage, warmNodeImage } from './warm-image.ts';

/** A digest of the images, configuration and baseline that a new cluster would get. */
export function madeFrom({ tools, kubernetes, plainNodeImage, preloaded, etcdTag }: Artifacts): string {
  const config = kindConfig({ version: versionOf(kubernetes), hostPort: 0, apiPort: 0, etcdTag, scale: 1 });
  const images = [plainNodeImage, ...preloaded.map(({ name }) => name)];
  const scripts = [siteSettings(), factsScript(), isolationScript()];
  return digest(JSON.stringify([tools.supply, engineName(tools), images, config, auditPolicy, scripts]));
}

export interface WantedCluster extends Pick<BootOptions, 'directory' | 'artifacts' | 'progress'> {
  nodeCount: number;
  isolated?: boolean;
  /** The images of real programs to unpack ahead of time, which saves loading them into each of several nodes. */
  programs?: Image[];
}

const warningsOf = ({ artifacts, nodeCount }: WantedCluster): string[] =>
  artifacts.warnings(nodeCount).map(({ what, cure }) => `${what} ${cure}`);

/** Creates the drill directory's cluster, replacing any existing one. Retries without the speed-ups on failure. */
export async function createCluster(wanted: WantedCluster): Promise<Cluster> {
  const { directory, artifacts: given, progress } = wanted;
  for (const warning of warningsOf(wanted)) progress.note(warning);
  await fetchImages(given.preloaded);
  const artifacts = { ...given, editor: await fetchEditor(given.editor, progress) };
  const failedBefore = speedUpsFailedRecently(directory.home, madeFrom(artifacts));
  if (failedBefore) progress.note('Using plain kind, because the speed-ups failed here within the last day.');
  if (wantsPlain() || failedBefore) return createOrCleanUp({ ...wanted, artifacts });

  const nodeImage = await warmNodeImage(directory.home, artifacts, wanted.programs ?? [], progress);
  return createOrCleanUp({ ...wanted, artifacts, nodeImage }).catch((error: unknown) => {
    if (!(error instanceof CreationProblem)) throw error;
    if (error.cause instanceof SavedClusterProblem) {
      progress.note(`Trying again without the saved cluster. ${summaryOf(error)}`);
      return removeSavedClusters(directory).then(() => createCluster(wanted));
    }
    if (error.cause instanceof NodeTrafficProblem) throw error;
    return recreatePlain({ ...wanted, artifacts }, `${summaryOf(error)} ${error.logsNote}`);
  });
}

/** Removes the cached node image and archives, and creates the cluster without the speed-ups. */
export async function recreatePlain(wanted: WantedCluster, reason: string): Promise<Cluster> {
  const { directory, artifacts, progress } = wanted;
  progress.note(`Trying again with plain kind and the unmodified node image. ${reason}`);
  await removeCluster(directory, artifacts.tools);
  await Promise.all([
    removeWarmNodeImage(directory.home, artifacts, wanted.programs ?? []),
    removeSavedClusters(directory),
  ]);
  const cluster = await createOrCleanUp(wanted);
  await recordSpeedUpFailure(directory.home, madeFrom(artifacts));
  return cluster;
}

/** Nodes that got the files of the saved cluster did not become ready. */
class SavedClusterProblem extends Problem {}

/** The machine drops traffic between the nodes, so plain kind would fail too. */
export class NodeTrafficProblem extends Problem {}

class CreationProblem extends Problem {
  readonly logsNote: string;

  constructor(error: unknown, next: string, logs: string | undefined) {
    const logsNote = logs ? `kind's logs, with secrets removed, are in ${logs}` : 'No logs could be saved.';
    super(withoutSecrets(messageOf(error)), `${next}\n${logsNote}`, undefined, error);
    this.logsNote = logsNote;
  }
}

/** With no `nodeImage`, the cluster is plain. */
type CreateOptions = WantedCluster & { nodeImage?: string };

async function createOrCleanUp(options: CreateOptions): Promise<Cluster> {
  const { directory, artifacts, progress, nodeImage, nodeCount } = options;
  const create = () =>
    createOnPort(options, directory.unattended ? undefined : nodePort).catch(async (error: unknown) => {
      // A port that was free can be taken before the engine binds it, as when two drills start together.
      if (!/address already in use|port is already allocated/.test(messageOf(error))) throw error;
      await removeCluster(directory);
      return createOnPort(options, undefined);
    });
  await removeCluster(directory, artifacts.tools);
  try {
    const size = nodeCount > 1 ? ` of ${nodeCount} nodes` : '';
    return await progress.step(`Creating the cluster${size}${nodeImage ? '' : ' with plain kind'}`, create);
  } catch (error) {
    const logs = await saveFailureLogs(directory, artifacts.tools, error).catch(() => undefined);
    // If the removal fails too, the record remains, so `down` or the next start removes the node.
    await removeCluster(directory).catch(() => {});
    if (error instanceof PullProblem || error instanceof IsolationProblem) throw error;
    throw new CreationProblem(error, [...warningsOf(options), nextStepOf(error)].join('\n'), logs);
  }
}

/** Writes the baseline last, so only a complete cluster has one. */
async function createOnPort(
  { directory, artifacts, progress, nodeImage, nodeCount, isolated }: CreateOptions,
  port: number | undefined,
): Promise<Cluster> {
  const record = {
    tools: artifacts.tools,
    madeFrom: madeFrom(artifacts),
    home: directory.home.state,
    hostPort: await getPort({ port }),
    plain: !nodeImage,
    nodeCount,
    isolated,
  };
  await writeCluster(directory, record);
  const saved = record.plain ? undefined : readSavedCluster(directory, record);
  const options = { directory, artifacts, record, progress, nodeImage: nodeImage ?? artifacts.plainNodeImage };
  const blameSaved = (error: unknown): never => {
    throw saved ? new SavedClusterProblem(messageOf(error), nextStepOf(error), undefined, error) : error;
  };
  const wasSaved = await boot(options, saved).catch(blameSaved);
  const cluster = await attach(directory, record);
  const seconds = wasSaved ? 60 : 180;
  // A saved cluster has the nodes' files, but no routes.
  if (!record.plain && (!wasSaved || nodeCount > 1)) await connectPods(cluster, seconds).catch(blameSaved);
  if (!wasSaved) await awaitProxy(cluster, seconds);
  await awaitReady(cluster, seconds).catch(blameSaved);
  const objects = saved && wasSaved ? saved.objects : await snapshotObjects(cluster.api);
  if (!wasSaved && !record.plain) {
    await saveCluster(cluster, objects);
    await awaitReady(cluster, 180);
  }
  if (isolated) {
    await isolate(cluster);
    await awaitReady(cluster, 180);
  }
  await recordBaseline(cluster, isolated ? await snapshotObjects(cluster.api) : objects);
  return cluster;
}

async function awaitReady(cluster: Cluster, seconds: number): Promise<void> {
  const { nodes, kube } = cluster;
  await Promise.all(
    nodes.map(({ run }) =>
      waitFor('kube-proxy to write its rules', () => run(awaitApiService()).then(() => undefined), seconds),
    ),
  );
  await Promise.all([
    // A ready CoreDNS proves that the control plane works, seconds before the control plane's pods report Running.
    waitFor('the cluster to be ready', () => whySystemIsNotReady(kube, []), seconds, 100),
    nodes.length > 1 && waitFor('the routes between the nodes', () => whyRoutesAreMissing(cluster), seconds),
  ]);
  if (nodes.length === 1) return;
  await waitFor('traffic between the nodes', () => whyPodsAreUnreachable(cluster), 30).catch((error: unknown) => {
    throw new NodeTrafficProblem(messageOf(error), nodeTrafficCure, undefined, error);
  });
}

/** A connection that is opened before the rules exist gets no answer, so it waits for them first. */
const awaitApiService = (): string => `
  timeout ${scaled(10)} sh -c 'until iptables -t nat -S KUBE-SERVICES | grep -qF 10.96.0.1/; do sleep ${scaled(100) / 1000}; done'
  curl --silent --insecure --fail --max-time ${scaled(700) / 1000} https://10.96.0.1/livez`;
