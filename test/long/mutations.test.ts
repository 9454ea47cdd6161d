import { expect, test } from 'vitest';
import { must, onCluster, scaled, seed } from '../support/cluster.ts';

onCluster('generated changes', () => {
  test('get no wrong verdict', { timeout: 3_600_000 }, async () => {
    const count = Math.max(5, scaled(50));
    const { trials } = JSON.parse(await must(`prove --mutations ${count} --seed ${seed} --drill default --yes --json`));
    expect(trials.filter(({ ok, mutation }) => ok && mutation)).toHaveLength(count);
  });
});
