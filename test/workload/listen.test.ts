import { once } from 'node:events';
import { Agent, get } from 'node:http';
import { execa } from 'execa';
import getPort from 'get-port';
import { expect, onTestFinished, test } from 'vitest';
import { workloadFile } from '../../src/cluster/images/images.ts';

test('the workload leaves a proxy no idle connection to reuse', async () => {
  const [host, port] = ['127.0.0.1', await getPort()];
  const env = { PORT: String(port), BIND_ADDRESS: host };
  const app = execa(process.execPath, [workloadFile, 'service'], { env, reject: false });
  onTestFinished(() => app.kill());
  await once(app.stdout, 'data');

  const [response] = await once(get({ host, port, agent: new Agent({ keepAlive: true }) }), 'response');
  expect([response.statusCode, response.headers.connection]).toEqual([200, 'close']);
});
