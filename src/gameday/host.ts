import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import type { Home } from '../cluster/home.ts';
import { fetchImages } from '../cluster/images.ts';
import { slotsOf } from '../cluster/remove.ts';
import type { Lease } from '../cluster/shared/record.ts';
import { imagesFor } from '../drill/images.ts';
import { nowhere, planOf } from '../drill/plan.ts';
import { tearDown } from '../drill/stop.ts';
import type { Venue } from '../drill/venue.ts';
import { refuseOtherVersion } from '../drill/version-range.ts';
import type { Controller } from '../kit/objects.ts';
import { exit, Problem } from '../kit/problem.ts';
import { type Progress, silent } from '../kit/progress.ts';
import type { Whereabouts } from '../kube/user-access.ts';
import { checkCluster, checkMachine } from './capacity.ts';
import { GameDay } from './event.ts';
import type { EventFile, Round } from './file.ts';
import { type EventState, eventFolder, loadState, stateFor, teamSlot } from './state.ts';
import type { Bill } from './team.ts';
import { linksOf } from './views.ts';
import { exposureOf, isLoopback } from './web/address.ts';
import { serve } from './web/server.ts';

export interface Hosting {
  home: Home;
  id: string;
  file: EventFile;
  flags: Parameters<typeof exposureOf>[0] & Whereabouts & { probeImage?: string; fresh?: boolean };
  billOf(round: Round, seed: number): Bill;
  stock: Venue['stock'];
  progress: Progress;
}

/** Sets the event up, or resumes it, and returns its links once it is being served. */
export async function host(hosting: Hosting): Promise<ReturnType<typeof linksOf>> {
  const { home, id, flags, stock, progress } = hosting;
  const folder = eventFolder(home, id);
  exposureOf(flags);
  if (flags.fresh) await setAside(hosting);
  const earlier = loadState(folder);
  const state = stateFor(hosting.file, earlier);
  const exposure = exposureOf(flags, state.port);
  const bills = state.rounds.map((round) => hosting.billOf(round, round.drawnSeed));
  if (earlier)
    progress.note(
      state.phase === 'finished'
        ? 'This event is over, so only its results are served. --fresh plays it again.'
        : `Resuming round ${state.round + 1}.`,
    );
  if (state.phase !== 'finished') state.lease = await makeRoom(hosting, bills, earlier);

  const { lease } = state;
  const venues = state.teams.map(
    ({ name }, index): Venue => ({
      slot: teamSlot(home, id, index),
      stock,
      withToolbox: true,
      tenancy: lease && (async () => ({ ...lease, namespace: `team-${index + 1}-${lease.owner}` })),
      progress: { ...silent, note: (text) => progress.note(`${name}: ${text}`) },
    }),
  );
  const event = new GameDay(state, {
    folder,
    bills,
    venues,
    progress,
    atOnce: lease ? 5 : Math.max(2, availableParallelism()),
  });
  const { base, port } = await serve(event, exposure);
  state.port = port;
  await event.save();
  if (!isLoopback(exposure.host) && !base.startsWith('https:'))
    progress.note(
      'Links open shells, and this address is not encrypted. Unless you trust the network, give --tls-cert and --tls-key, or use a proxy.',
    );

  await event.begin();
  const failed = event.teams.filter(({ problem }) => problem);
  if (failed.length === event.teams.length)
    throw new Problem(
      `No team could be set up. ${failed[0]?.problem}`,
      'Run the command again, or `faultdrill down` to remove what was made.',
    );
  for (const { record, problem } of failed)
    progress.note(`${record.name} could not be set up; reset it from your page. ${problem}`);
  return linksOf(event, base);
}

/** Checks that the machine or the cluster can carry the event. */
async function makeRoom(
  { home, file, flags, stock, progress }: Hosting,
  bills: Bill[],
  earlier?: EventState,
): Promise<Lease | undefined> {
  const shared = flags.context ? await import('../cluster/shared/lease.ts') : undefined;
  const lease = await shared?.drawUpLease(flags, earlier?.lease);
  if (earlier && earlier.lease?.server !== lease?.server) {
    const where = earlier.lease ? `with --context ${earlier.lease.context}` : 'without --context';
    throw new Problem(
      `This event was begun ${where}.`,
      'Resume it the same way, or add --fresh to begin anew.',
      exit.usage,
    );
  }
  const { kubernetes } = lease ?? (await stock());
  for (const { scenario } of bills) refuseOtherVersion(scenario, kubernetes);
  if (!shared || !lease) {
    const ready = await stock();
    await checkMachine(home, ready.tools, file.teams.length, progress);
    // No round should have to wait for a registry.
    await fetchImages([
      ready.terminal,
      ...bills.flatMap(({ scenario, choice }) => imagesFor(ready, scenario, choice.seed, true)),
    ]);
    return undefined;
  }

  const podsOf = ({ scenario, choice }: Bill) =>
    planOf(scenario, choice.seed, nowhere).objects.reduce(
      (sum, object) => sum + (object.kind === 'Pod' ? 1 : ((object as Controller).spec?.replicas ?? 0)),
      0,
    );
  await checkCluster(shared.landlordOf(lease).kube, file.teams.length, 1 + Math.max(...bills.map(podsOf)));
  return lease;
}

/** Removes what the last run of this file made, and keeps its results under another name. */
async function setAside({ home, id, progress }: Hosting): Promise<void> {
  const slots = slotsOf(home).filter(({ name }) => name.startsWith(`team-${id}-`));
  await tearDown(
    home,
    slots.map((slot) => ({ ...slot, unattended: true })),
    progress,
  );
  const folder = eventFolder(home, id);
  if (!existsSync(folder)) return;
  const kept = `${folder}-${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}`;
  await rename(folder, kept);
  progress.note(`The logs of the earlier run are in ${kept}.`);
}
