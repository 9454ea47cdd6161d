import { grantDifferences } from '../../../verifiers/guards/cluster/grants.ts';
import { namespacesOf } from '../../api/namespaces.ts';
import { volumesFolder } from '../../api/nodes.ts';
import type { DuelApp } from '../../catalogue/duel/apps.ts';
import { type Change, changesSince } from '../../drill/changes/commands.ts';
import { hostFoldersOf } from '../../drill/ledger/node.ts';
import type { RunningDrill } from '../../drill/running.ts';
import { readOutage } from '../../drill/store/outage.ts';
import { verify } from '../../drill/verify/verify.ts';
import { isolationName } from '../../environment/namespace/isolation.ts';
import { titleOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { quote } from '../../util/quote.ts';
import { succeeds } from '../../util/succeeds.ts';
import type { DuelRecord } from '../event/state.ts';
import type { Accepted } from './capture.ts';

/** Returns what it found in the break, or why the break is refused. `drill` is that of the healthy app. */
export async function judge(drill: RunningDrill, app: DuelApp, files: DuelRecord['files']): Promise<Accepted | string> {
  const { environment, probe } = drill;
  if (!(await succeeds(environment.api('/version', { seconds: 5 }))))
    return 'The fixers would be locked out, because the API server does not answer.';
  const all = await changesSince(environment, readOutage(environment.directory)?.objects ?? []);
  const isOfProbe = ({ object: { kind, metadata } }: Change) =>
    (kind === 'Namespace' ? metadata.name : metadata.namespace) === environment.probe.namespace;
  // The probe's pod is created again whenever it is missing, and it creates a Service for a moment in each check.
  const isRoutine = ({ object: { kind, metadata } }: Change) =>
    (kind === 'Pod' && metadata.name === 'probe') || (kind === 'Service' && metadata.name.startsWith('marker-'));
  const touched = all.find((change) => isOfProbe(change) && !isRoutine(change));
  if (touched)
    return `${titleOf(touched.object)} belongs to faultdrill's probe, which measures the traffic. Put it back as it was.`;
  if (!(await succeeds(probe.ensure(20))))
    return "faultdrill's probe does not run or cannot be reached, so no traffic can be measured.";

  const changes = all.filter((change) => !isOfProbe(change));
  const objection =
    (await whyLockedOut(drill, changes)) ??
    (await lostData(drill, changes, files)) ??
    (await app.lostData?.(drill.context));
  if (objection) return objection;

  const { status, checks } = await verify(drill);
  const failing = checks.find((check) => check.kind === 'traffic' && check.status === 'fail');
  if (failing) return { failingCheck: failing.id, changes };
  const open = checks.find((check) => check.kind === 'traffic' && check.status === 'unknown');
  return status === 'unknown' && open
    ? `It is not certain yet that traffic fails. ${open.evidence}`
    : 'Real traffic still gets through. In a rolling update, the old pods keep serving if the new ones fail. A process that you start on a node lasts only under `systemd-run`.';
}

async function whyLockedOut(
  { environment, context, plan }: RunningDrill,
  changes: Change[],
): Promise<string | undefined> {
  for (const name of environment.nodes)
    if (!(await succeeds(environment.node?.('bash -c "script -V"', name))))
      return `The fixers would be locked out, because no shell starts on node ${name}.`;
  const isOfTenant = (object: KubeObject) =>
    object.kind.startsWith('Role') ? object.metadata.name === 'player' : object.metadata.name === isolationName;
  const tenant = environment.assignedNamespace && changes.find(({ object }) => isOfTenant(object));
  if (tenant) return `${titleOf(tenant.object)} lets the fixers in, and keeps other teams out. Put it back as it was.`;
  const token = changes.find(({ before, after }) => !before && after?.type === 'kubernetes.io/service-account-token');
  const [grant] = token
    ? [`${titleOf(token.object)} holds a token that does not expire.`]
    : (
        await grantDifferences(context, [plan.desired.healthy], Object.values(environment.baseline?.().objects ?? {}))
      ).map(({ sentence }) => sentence);
  return grant && `${grant} That would let you back into the cluster, so remove it.`;
}

async function lostData(
  drill: RunningDrill,
  changes: Change[],
  files: DuelRecord['files'] = {},
): Promise<string | undefined> {
  const namespaces = namespacesOf(drill.plan.app, drill.context);
  const holdsData = (object: KubeObject) =>
    object.kind === 'Namespace'
      ? namespaces.includes(object.metadata.name)
      : object.kind.startsWith('PersistentVolume');
  const deleted = changes.find(({ object, after }) => !after && holdsData(object));
  if (deleted)
    return `${titleOf(deleted.object)} is deleted, and the app's data goes with it. Ask your facilitator for a reset.`;
  const now = await countFiles(drill);
  // A database removes a few of its files by itself.
  const emptied = Object.keys(files).find((folder) => (now[folder] ?? 0) < 0.9 * (files[folder] ?? 0));
  return (
    emptied &&
    `Files of the app's data are gone from ${emptied} on the node. Put them back, or ask your facilitator for a reset.`
  );
}

/** How many files that are not empty each of the app's volumes has on the node, by path. */
export async function countFiles({ plan, environment: { node } }: RunningDrill): Promise<Record<string, number>> {
  // A team's own app may mount the node's own folders, which are not its data.
  const folders = hostFoldersOf(plan.objects).filter((path) => !plan.app.ownsAll || path.startsWith(volumesFolder));
  const counts = folders.map(async (path) => [
    path,
    Number(await node?.(`find ${quote(path)} -xdev -type f -size +0 2>/dev/null | wc -l`)),
  ]);
  return Object.fromEntries(await Promise.all(counts));
}
