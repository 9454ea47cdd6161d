import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import WebSocket from 'ws';
import { engine } from '../src/cluster/engine.ts';
import { findHome } from '../src/cluster/home.ts';
import { drillDirectories } from '../src/cluster/lifecycle/remove.ts';
import { readCluster } from '../src/cluster/record.ts';
import type { Tools } from '../src/cluster/tools.ts';
import type { FacilitatorView, ScoreboardView } from '../src/gameday/web/views.ts';
import { waitFor } from '../src/util/poll.ts';
import { containerMemory, type Figure, faultdrill, main, median, seconds } from './measure.ts';

export async function gamedayFigures(): Promise<Figure[]> {
  await faultdrill('setup');
  await faultdrill('down');
  const onKind = await play('6 teams on kind', 6, []);
  // One node allows 110 pods, and 40 teams need 160, so the shared cluster is that of a drill with three nodes.
  const { kubeconfig } = JSON.parse(await faultdrill('start anti-affinity --json'));
  return [
    ...onKind,
    ...(await play('40 teams in namespaces', 40, ['--kubeconfig', kubeconfig, '--context', 'faultdrill'])),
  ];
}

/** Every team has its page and a terminal open, and the teams type the fix one after another. */
async function play(label: string, count: number, flags: string[]): Promise<Figure[]> {
  const home = findHome();
  const file = join(home.state, `bench-${count}.yaml`);
  const teams = Array.from({ length: count }, (_each, index) => `Team ${index + 1}`);
  writeFileSync(
    file,
    JSON.stringify({ name: label, teams, rounds: [{ scenario: 'label-typo', minutes: 30, seed: 0 }] }),
  );
  const server = execa(process.execPath, [main, 'gameday', file, '--json', ...flags], {
    stderr: 'inherit',
    reject: false,
  });
  const pages: NodeJS.Timeout[] = [];
  try {
    let printed = '';
    const ready = await seconds(async () => ([printed] = await once(server.stdout, 'data')));
    const links: FacilitatorView['links'] = JSON.parse(printed);
    const state = async <View>(link: string) => (await (await fetch(`${link}state`)).json()) as View;
    await fetch(`${links.facilitator}control`, { method: 'POST', body: '{"action":"start"}' });
    for (const link of [links.facilitator, ...links.teams.map(({ url }) => url)])
      pages.push(setInterval(() => state(link).catch(() => {}), 800));
    const sockets = links.teams.map(
      ({ url }) => new WebSocket(`${url.replace('http', 'ws')}terminal?id=1&columns=200&rows=50`),
    );
    await Promise.all(sockets.map((socket) => untilShown(socket, 'Other commands')));

    const answerSheets = (await state<FacilitatorView>(links.facilitator)).teams.map(({ answers }) => answers);
    const delays: number[] = [];
    for (const [index, socket] of sockets.entries()) {
      socket.send(Buffer.from(`${answerSheets[index]?.[0]?.fixes[0].run}\n`));
      await untilShown(socket, 'patched');
      // Poll as often as the scoreboard page does.
      const isDown = async () =>
        (await state<ScoreboardView>(links.scoreboard)).teams[index]?.light === 'up' ? undefined : 'traffic is not up';
      delays.push(await seconds(() => waitFor('the scoreboard', isDown, 60, 800)));
    }
    await Promise.all(links.teams.map(({ url }) => fetch(`${url}verify`, { method: 'POST' })));
    const { teams: rows } = await state<ScoreboardView>(links.scoreboard);
    if (rows.some(({ points }) => points !== 100)) throw new Error(`Not every team scored: ${JSON.stringify(rows)}`);

    const peak = Number(/VmHWM:\s*(\d+)/.exec((await execa('cat', [`/proc/${server.pid}/status`])).stdout)?.[1]) / 1024;
    const tools = drillDirectories(home).map(readCluster).find(Boolean)?.tools as Tools;
    return [
      { name: `${label}: time to ready`, value: ready, unit: 's' },
      {
        name: `${label}: clusters and terminals`,
        value: (await containerMemory((args) => engine(tools, args), home.id)) / 1024,
        unit: 'GiB',
      },
      { name: `${label}: the server's peak memory`, value: peak, unit: 'MiB', must: 300 },
      {
        name: `${label}: from fix to scoreboard`,
        value: median(delays),
        unit: 's',
        must: 3,
        detail: `slowest ${Math.max(...delays).toFixed(1)} s`,
      },
    ];
  } finally {
    for (const page of pages) clearInterval(page);
    server.kill();
    await server;
    await faultdrill('down');
  }
}

function untilShown(socket: WebSocket, text: string): Promise<void> {
  let screen = '';
  socket.on('message', (data) => (screen += data)).on('error', () => {});
  return waitFor(`"${text}" in a terminal`, async () => (screen.includes(text) ? undefined : screen), 60, 20);
}
