// The part of a fix that was made inside a pod or a volume. No object shows it, so the commands themselves are given.

import { isCulprit } from '../../../verifiers/guards/desired.ts';
import { volumesFolder } from '../../api/nodes.ts';
import { podTemplateIn } from '../../api/target.ts';
import { isWorkload } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { groupBy } from '../../util/group.ts';
import { isUsedByName, names } from '../ledger/names.ts';
import type { PodCommand } from '../ledger/shells.ts';
import { changesInPods, changesOnNodes, createdPods, lineOf, onlyReads } from '../ledger/shells.ts';
import type { FaultRecord, NetChange } from '../store/events.ts';
import type { Played } from './played.ts';

const isInteractive = (command: PodCommand): boolean =>
  /^(|redis-cli|(\S*\/)?((ba|a|z)?sh|psql)(?!.* (-\w*[cf]|--command))( .*)?)$/s.test(lineOf(command));

/** `settings` has what `ALTER SYSTEM` has set, by the name of the server's pod. `others` are the fix's other changes. */
export function podChanges(
  played: Played,
  faults: FaultRecord[],
  others: NetChange[],
  settings: Record<string, string[]>,
): NetChange[] {
  const byPod = groupBy(changesInPods(played), ({ pod = '' }) => pod);
  return [...byPod].flatMap(([pod, commands]) => {
    const workload = played.outage.objects.find(
      (each) =>
        isWorkload(each) &&
        each.metadata.namespace === commands[0]?.namespace &&
        `${pod}-`.startsWith(`${each.metadata.name}-`),
    );
    // A fault that is in no object and on no node is inside a program.
    const isInside = (fault: FaultRecord) => fault.culprits.length === 0 && !fault.needs?.includes('node');
    const isAbout = (fault: FaultRecord) =>
      workload &&
      played.outage.objects.some(
        (object) =>
          isCulprit([fault], object) && (object === workload || (isUsedByName(object) && names(workload, object))),
      );
    const fault = faults.find((each) => isAbout(each) || isInside(each));
    if (!fault || !workload) return [];
    const isOnlyChange = !others.some((change) => change.fault === fault.id);
    const typed = commands.filter((command) => !isInteractive(command)).map((command) => `$ ${lineOf(command)}`);
    const altered = (settings[pod] ?? []).map((setting) => `+ ALTER SYSTEM SET ${setting}`);
    const unseen =
      isOnlyChange && typed.length + altered.length === 0 ? ['  (what you typed there was not recorded)'] : [];
    const diff = [...new Set([...typed.slice(-20), ...altered, ...unseen])].join('\n');
    return diff
      ? { fault: fault.id, name: `pod ${pod}`, title: `Commands in pod ${pod} that may have changed it`, diff }
      : [];
  });
}

/** No comparison sees into a volume, so these are the commands that may have changed one, on a node or in a pod made for that. */
export function volumeChanges(played: Played, faults: FaultRecord[]): NetChange[] {
  const inPods = createdPods(played)
    .map(({ requestObject }) => podTemplateIn(requestObject as KubeObject)?.spec)
    .filter((spec) => spec?.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim))
    .flatMap((spec) => spec?.containers ?? [])
    .map(({ command = [], args = [] }) => lineOf({ words: [...command, ...args] }))
    .filter((line) => line && !onlyReads(line));
  const onNodes = changesOnNodes(played).flatMap(({ command }) => (command.includes(volumesFolder) ? command : []));
  const [fault, lines] = [
    faults.find(({ hop }) => hop === 'storage'),
    [...new Set([...onNodes, ...inPods])].slice(-20),
  ];
  const diff = lines.map((line) => `$ ${line}`).join('\n');
  return fault && diff
    ? [{ fault: fault.id, name: 'a volume', title: 'Commands that may have changed a volume', diff }]
    : [];
}
