import { isCulprit } from '../../../verifiers/guards/desired.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { brokenFieldsOf } from '../changes/broken-fields.ts';
import { newLines } from '../changes/node.ts';
import type { Clue } from '../commands/clues.ts';
import { cluesIn, everydayTexts } from '../commands/clues.ts';
import { manifestFinder } from '../ledger/ledger.ts';
import type { RunningDrill } from '../running.ts';
import type { BrokenNode } from '../store/outage.ts';

/** The clues of each fault, in these objects and on these nodes. */
export async function cluesOf(
  { plan, context, environment }: RunningDrill,
  objects: KubeObject[],
  nodes: (BrokenNode | undefined)[],
): Promise<Record<string, Clue[]>> {
  const { app, faults, prepared, desired } = plan;
  const clusters = Object.values(desired.cluster?.baseline().objects ?? {});
  const [healthyOf, fields] = [
    manifestFinder([...clusters, ...desired.healthy], context.namespace),
    brokenFieldsOf(app, faults, prepared),
  ];
  const everyday = everydayTexts(desired.healthy);
  const onNodes = await Promise.all(
    nodes.map((node, index) =>
      node ? newLines((script) => context.node(script, environment.nodes[index]), node) : [],
    ),
  );
  const entries = faults.map((fault) => {
    const inObjects = objects
      .filter((object) => isCulprit([fault], object))
      .flatMap((object) => {
        const own =
          fields.get(fault)?.filter(({ kind, name }) => kind === object.kind && name === object.metadata.name) ?? [];
        // An object that a fix may be made in has no wrong value, if the fault is in another one.
        const isBroken = own.length > 0 || !fields.get(fault)?.length;
        return isBroken
          ? cluesIn(
              object,
              healthyOf(object),
              own.map(({ path }) => path),
              everyday,
            )
          : [];
      });
    return [
      fault.id,
      [...inObjects, ...(fault.needs?.includes('node') ? onNodes.flat().map((text) => ({ text })) : [])],
    ];
  });
  return Object.fromEntries(entries);
}
