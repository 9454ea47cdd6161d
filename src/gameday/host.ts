import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import type { Home } from '../cluster/home.ts';
import { fetchImages } from '../cluster/images/images.ts';
import type { Artifacts } from '../cluster/supplies/supply.ts';
import type { DrillOptions } from '../drill/lifecycle/options.ts';
import { tearDown } from '../drill/lifecycle/stop.ts';
import { imagesFor } from '../drill/plan/images.ts';
import { previewPlan, usesHelm } from '../drill/plan/plan.ts';
import { refuseOtherVersion } from '../drill/plan/requirements.ts';
import type { SharedCluster } from '../environment/namespace/record.ts';
import { providerFor } from '../environment/provider.ts';
import type { KubeconfigChoice } from '../kube/user-access.ts';
import { Problem, UsageProblem } from '../util/problem.ts';
import { type Progress, silent } from '../util/progress.ts';
import { checkMachine, mostNodesIn } from './capacity.ts';
import type { EventFile } from './event/file.ts';
import { GameDay } from './event/game-day.ts';
import { type SelectRound, selectAndRecord } from './event/round.ts';
import type { PlannedRound } from './event/round-kind.ts';
import { type EventState, eventFolder, loadState, stateFor, teamDirectories, teamDirectory } from './event/state.ts';
import { checkCluster, requestsPerTeam } from './shared-capacity.ts';
import { type AddressFlags, addressFrom, isLoopback } from './web/address.ts';
import { serve } from './web/server.ts';
import { type Links, linksOf } from './web/views.ts';

export interface HostOptions {
  home: Home;
  id: string;
  file: EventFile;
  /** The folder of the event's file. */
  scenariosFolder: string;
  flags: AddressFlags & KubeconfigChoice & { probeImage?: string; fresh?: boolean };
  selectRound: SelectRound;
  artifacts(): Promise<Artifacts>;
  progress: Progress;
}

/** Sets the event up, or resumes it, and returns its links once it is being served. */
export async function hostGameDay(options: HostOptions): Promise<Links> {
  const { home, id, flags, artifacts, progress } = options;
  const folder = eventFolder(home, id);
  if (flags.fresh) await archiveEarlierRun(options);
  const earlier = loadState(folder);
  const state = stateFor(options.file, earlier);
  const address = addressFrom(flags, state.port);
  const specs = selectAndRecord(state.rounds, options.selectRound);
  if (earlier)
    progress.note(
      state.phase === 'finished'
        ? 'This event is over, so only its results are served. --fresh plays it again.'
        : `Resuming round ${state.round + 1}.`,
    );
  if (state.phase !== 'finished') state.sharedCluster = await preflight(options, specs, earlier);

  const { sharedCluster } = state;
  const drillOptions = await Promise.all(
    state.teams.map(async ({ name }, index): Promise<DrillOptions> => {
      const directory = teamDirectory(home, id, index);
      const teamProgress = { ...silent, note: (text: string) => progress.note(`${name}: ${text}`) };
      const team =
        sharedCluster && (async () => ({ ...sharedCluster, namespace: `team-${index + 1}-${sharedCluster.owner}` }));
      const provider = await providerFor({ directory, progress: teamProgress, artifacts, team });
      return { directory, provider, progress: teamProgress, withToolbox: true };
    }),
  );
  const event = new GameDay(state, {
    folder,
    scenariosFolder: options.scenariosFolder,
    specs,
    drillOptions,
    progress,
    concurrency: sharedCluster ? 5 : Math.max(2, availableParallelism()),
  });
  const { baseUrl, port } = await serve(event, address);
  state.port = port;
  await event.save();
  if (!isLoopback(address.host) && !baseUrl.startsWith('https:'))
    progress.note(
      'This address is not encrypted, and anyone who sees a link can get a shell. Unless you trust the network, give --tls-cert and --tls-key, or use a TLS proxy.',
    );

  await event.load();
  const failed = event.teams.filter(({ problem }) => problem);
  if (failed.length === event.teams.length)
    throw new Problem(
      `No team could be set up. ${failed[0]?.problem}`,
      'Run the command again, or run `faultdrill down --event FILE` to remove what was created.',
    );
  for (const { record, problem } of failed)
    progress.note(`${record.name} could not be set up; reset it from your page. ${problem}`);
  return linksOf(event, baseUrl);
}

/** Checks that this machine or the shared cluster can run the event, and fetches kind's images. Returns the shared cluster, if any. */
async function preflight(
  { home, file, flags, artifacts, progress }: HostOptions,
  specs: PlannedRound[],
  earlier?: EventState,
): Promise<SharedCluster | undefined> {
  const shared = flags.context ? await import('../environment/namespace/shared-cluster.ts') : undefined;
  const sharedCluster = await shared?.inspectSharedCluster(flags, earlier?.sharedCluster);
  if (earlier && earlier.sharedCluster?.server !== sharedCluster?.server) {
    const where = earlier.sharedCluster ? `with --context ${earlier.sharedCluster.context}` : 'without --context';
    throw new UsageProblem(
      `This event was started ${where}.`,
      'Resume it the same way, or add --fresh to start it again.',
    );
  }
  const { kubernetes } = sharedCluster ?? (await artifacts());
  for (const { scenario } of specs) refuseOtherVersion(scenario, kubernetes);
  if (!shared || !sharedCluster) {
    const ready = await artifacts();
    await checkMachine(home, ready.tools, file.teams.length, progress, mostNodesIn(specs));
    const previews = specs.map(({ scenario, choice }) => previewPlan(scenario, choice.seed));
    if (previews.some(usesHelm)) await Promise.all([ready.helm('machine'), ready.helm('engine')]);
    // No round should have to wait for a registry.
    await fetchImages([
      ready.terminal,
      ...previews.flatMap((preview) => imagesFor(preview, true).roles.map((role) => ready.images[role])),
    ]);
    return undefined;
  }

  const { kube } = shared.adminClientOf(sharedCluster);
  const isOwn = (namespace: string) => namespace.endsWith(`-${sharedCluster.owner}`);
  const warning = await checkCluster(kube, file.teams.length, requestsPerTeam(specs), isOwn);
  if (warning) progress.note(warning);
  return sharedCluster;
}

/** Removes the drills of this event's last run, and renames its folder to keep the results. */
async function archiveEarlierRun({ home, id, progress }: HostOptions): Promise<void> {
  await tearDown(home, teamDirectories(home, id), progress);
  const folder = eventFolder(home, id);
  if (!existsSync(folder)) return;
  const archive = `${folder}-${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}`;
  await rename(folder, archive);
  progress.note(`The logs of the earlier run are in ${archive}.`);
}
