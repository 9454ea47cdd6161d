import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { latestLog } from '../../src/drill/store/current.ts';
import { directory, must, onCluster, report, start, type } from '../support/cluster.ts';
import { fix } from '../support/label-typo.ts';
import { decoded } from '../support/secrets.ts';

const password = 'Canary/pw@4711';

onCluster("a part of a Secret's value", () => {
  test('fails the guard wherever it is pasted, and is in no log and no diagnosis', async () => {
    await start('label-typo');
    await fix();
    await type(
      `kubectl create secret generic db --from-literal url=postgres://app:${encodeURIComponent(password)}@db/shop`,
    );
    for (const pasted of [password, encodeURIComponent(password), `Basic ${btoa(`app:${password}`)}`]) {
      await type(`kubectl set env deployment/catalog 'EXTRA=${pasted}'; kubectl rollout status deployment/catalog`);
      expect((await report()).checks.find(({ id }) => id === 'secrets').evidence, pasted).toContain(
        'a value of Secret db',
      );
    }
    await must('stop');
    const debrief = await must(['debrief', '--json', '--diagnosis', `It was not ${password}`]);
    expect(JSON.parse(debrief).diagnosis).toBe('It was not (hidden)');
    expect(decoded(readFileSync(latestLog(directory).file, 'utf8'))).not.toContain('Canary');
  });
});
