import { expect, test } from 'vitest';
import scenario from '../../scenarios/quota-blocks-surge/scenario.ts';
import { previewPlan } from '../../src/drill/plan/plan.ts';
import { genericShortcuts } from '../../src/prove/generic.ts';
import { onCluster, start, type } from '../support/cluster.ts';

onCluster("the stand-in of `prove`'s last shortcut", () => {
  test('is created although the deleted pods still fill the quota', async () => {
    await start(scenario.id);
    const [remove, standIn] = genericShortcuts(previewPlan(scenario, 0)).slice(-2);
    expect(await type(`${remove.run}\n${standIn.run}`)).toContain('pod/stand-in created');
  });
});
