// The guards that refuse whatever the ledger has no account for.

import { guard } from '../../../verifiers/combinators.ts';
import { judgeNodes } from '../../../verifiers/guards/cluster/nodes.ts';
import type { Comparison } from '../../../verifiers/guards/desired.ts';
import { protects } from '../../../verifiers/guards/desired.ts';
import type { Objection } from '../../../verifiers/guards/difference.ts';
import { apartFrom, listed } from '../../../verifiers/guards/difference.ts';
import type { DrillContext, Verifier } from '../../api/app.ts';
import { isKind, titleOf } from '../../kube/kinds.ts';
import { isSensitive } from '../../secrets/names.ts';
import { namedSecretsIn } from '../changes/secrets.ts';
import type { Entry } from '../ledger/ledger.ts';
import { settingsIn } from '../ledger/loss.ts';
import { hostFoldersOf, nodeLeftovers } from '../ledger/node.ts';
import { changesOnNodes, createdPods } from '../ledger/shells.ts';
import type { Outage } from '../store/outage.ts';
import type { Judged } from './judged.ts';

export function othersKept({ ledger }: Judged): Verifier {
  return guard('kept', "Other teams' changes and safeguards are kept", async () => {
    const changed = (await ledger()).entries.filter(({ team, account }) => team && !account);
    return listed(
      changed.map(({ object, team, path, after }) => {
        const fate = path.length === 0 && !after ? 'is gone' : 'was changed';
        return { sentence: `${object.kind} ${object.metadata.name} belongs to the ${team} team, and it ${fate}.` };
      }),
    );
  });
}

export function accounted({ desired, ledger }: Judged): Comparison {
  const { cluster, faults, deployed } = desired;
  const onNodes = async (context: DrillContext, outage?: Outage): Promise<Objection[]> => {
    if (!cluster || !protects(desired, 'cluster')) return [];
    const broken = [outage?.node, ...(outage?.workers ?? [])].flatMap((node) => node?.broken ?? []);
    const told = JSON.stringify(faults.map(({ lesson, fixes }) => [lesson, fixes]));
    const books = { broken, told, appFolders: hostFoldersOf(deployed) };
    return judgeNodes(context, cluster, (...node) => nodeLeftovers(...node, books));
  };

  const objection = async (context: DrillContext) => {
    const played = await ledger();
    const inObjects = played.entries.filter(({ team, account }) => !team && !account);
    // Whatever a node does by itself is not the player's work.
    const hasBeenOnNode = changesOnNodes(played).length + createdPods(played).length > 0;
    const found = hasBeenOnNode ? await onNodes(context, played.outage) : [];
    const left = [
      ...inObjects.map((entry) => ({ sentence: describeEdit(entry, context.namespace) })),
      ...apartFrom(desired.excused(found), found),
    ];
    const advice = left.length > 1 ? 'Undo these changes. They are' : 'Undo this change. It is';
    return left.length > 0 && `${listed(left)} ${advice} no part of the fix, and no check can rule out harm.`;
  };
  return { ...guard('accounted', 'Every other change is known to be harmless', objection), differences: onNodes };
}

const longestValue = 80;

/** The old value is given if it is short, so that the player can put it back. */
export function describeEdit({ object, path, part, before, after, risk }: Entry, home: string): string {
  const { namespace = home } = object.metadata;
  const title = `${titleOf(object)}${namespace === home ? '' : ` in namespace ${namespace}`}`;
  if (risk && 'newPath' in risk) return `${title} now serves the path ${risk.newPath}.`;
  if (risk) return `${title} now has the address of pod ${risk.addressOf}, and the next pod will have another.`;
  if (path.length === 0) return `${title} ${after ? 'was created' : 'was deleted'}.`;
  const field = `\`${(part && part.length > 1 && part[0] === 'spec' ? part : path).join('.')}\``;
  if (before === undefined) return `${title} now has ${field}.`;
  const isHidden = isKind(object, 'Secret') || path.some(isSensitive) || namedSecretsIn(before).length > 0;
  const lost =
    typeof before === 'string' &&
    settingsIn(before).length > 1 &&
    settingsIn(before).find((line) => !settingsIn(after).includes(line));
  const value = JSON.stringify(lost || before);
  const old = isHidden || part || value.length > longestValue ? '' : `. It ${lost ? 'had the line' : 'was'} ${value}`;
  return `${after === undefined ? `${title} has lost ${field}` : `${field} of ${title} was changed`}${old}.`;
}
