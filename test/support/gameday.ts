import { join } from 'node:path';
import { expect } from 'vitest';
import { scratch } from './cli.ts';
import { cli, untilPrinted } from './cluster.ts';

export const eventFile = (event) => join(scratch({ 'event.yaml': JSON.stringify(event) }), 'event.yaml');

/** Starts the server, and returns its links once it is ready. */
export async function serve(file, flags = [], run = cli) {
  const server = run(['gameday', file, '--json', ...flags]);
  const printed = await untilPrinted(server, /^\{.*\}\n/m);
  const links = JSON.parse(/^\{.*\}$/m.exec(printed)?.[0] ?? '{}');
  expect(links.facilitator, printed).toBeDefined();
  return { server, links };
}

export const post = (url, body = {}, headers = {}) =>
  fetch(url, { method: 'POST', body: JSON.stringify(body), headers });

export const stateAt = async (link) => (await fetch(`${link}state`)).json();

export async function control({ facilitator }, body) {
  const response = await post(`${facilitator}control`, body);
  const answer = await response.json();
  expect(response.status, answer.error).toBe(200);
  return answer;
}

/** Sends a team's request, and returns why it was refused, or undefined. */
export async function refusalOf(url, body = {}) {
  const response = await post(url, body);
  return response.ok ? undefined : (await response.json()).error;
}

export const soon = (read, timeout = 30_000) => expect.poll(read, { timeout, interval: 300 });

/** Waits until no team is being set up, and returns each one's problem, or its readiness. */
export async function afterSetUp({ facilitator }) {
  const teams = async () => (await stateAt(facilitator)).teams;
  await soon(async () => (await teams()).map(({ readiness }) => readiness), 400_000).not.toContain('preparing');
  return (await teams()).map(({ readiness, problem }) => problem ?? readiness);
}

export const breakTexts = {
  page: 'PAGE: <b>the shop</b> is down',
  hint1: 'Look at the Service.',
  hint2: 'Compare the ports.',
  hint3: 'Nothing listens on `1`.',
  cause: 'The targetPort is 1',
};

export async function writeBreak(link, texts = breakTexts) {
  for (const [field, text] of Object.entries(texts))
    expect(await refusalOf(`${link}break/text`, { field, text })).toBeUndefined();
}

/** Runs one named step of a long test. A failure is reported with the step's name. */
export async function step(name, run) {
  try {
    await run();
  } catch (cause) {
    throw new Error(`This step failed: ${name}`, { cause });
  }
}
