// Runs a game day for one team, types its argument in the team's terminal, and prints the screen up to the verdict.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';

const WebSocket = createRequire(`${process.cwd()}/`)('ws');
const event = { name: 'Day', teams: ['Red'], rounds: [{ scenario: 'label-typo', minutes: 15, seed: 0 }] };
writeFileSync('/run/gameday.yaml', JSON.stringify(event));

const server = spawn('faultdrill', ['gameday', '/run/gameday.yaml', '--json'], {
  stdio: ['ignore', 'pipe', 'inherit'],
  timeout: 300_000,
});
server.on('exit', (status) => process.exit(status ?? 1));
const [line] = await once(createInterface(server.stdout), 'line');
const { facilitator, teams } = JSON.parse(line);
// After an error, the server prints no links. Its exit handler above then exits this script.
if (!facilitator) await once(server, 'exit');
await fetch(`${facilitator}control`, { method: 'POST', body: JSON.stringify({ action: 'start' }) });

const terminal = new WebSocket(`${teams[0].url.replace('http', 'ws')}terminal?id=1&columns=200&rows=50`);
let screen = '';
terminal.on('message', (data) => {
  screen += data;
  process.stdout.write(data);
});
const until = async (pattern) => {
  while (!pattern.test(screen)) await once(terminal, 'message');
};
await until(/Other commands/);
terminal.send(Buffer.from(`${process.argv[2]}\n`));
await until(/^(solved|broken|workaround|unknown)/m);
server.kill();
