import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { onPath } from '../../src/util/run.ts';

/** `problems` collects the pages' errors and their requests to other origins. `dialogs` collects what was confirmed. */
export async function launchChromium() {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  const browser = await chromium.launch({ executablePath: onPath('chromium') ?? onPath('google-chrome'), args });
  const [problems, dialogs] = [[], []];
  async function open(url, viewport = { width: 1366, height: 768 }) {
    const page = await browser.newPage({ viewport, permissions: ['clipboard-read', 'clipboard-write'] });
    page.setDefaultTimeout(60_000);
    page.on('dialog', (dialog) => dialogs.push(dialog.message()) && dialog.accept());
    page.on('pageerror', (error) => problems.push(error.message));
    page.on(
      'request',
      (request) => new URL(request.url()).origin === new URL(url).origin || problems.push(request.url()),
    );
    await page.goto(url);
    return page;
  }
  return { open, problems, dialogs, close: () => browser.close() };
}

/** Playwright drives only its own build of Firefox. All that is not for loopback goes to a closed port. */
export function launchFirefox() {
  const proxies = ['http', 'ssl', 'socks'].flatMap((scheme) => [
    [`network.proxy.${scheme}`, '127.0.0.1'],
    [`network.proxy.${scheme}_port`, 9],
  ]);
  return puppeteer.launch({
    browser: 'firefox',
    executablePath: onPath('firefox-esr') ?? onPath('firefox'),
    defaultViewport: { width: 1366, height: 768 },
    timeout: 120_000,
    extraPrefsFirefox: {
      ...Object.fromEntries(proxies),
      'network.proxy.type': 1,
      'network.proxy.failover_direct': false,
      'network.proxy.allow_bypass': false,
      'network.dns.disabled': true,
    },
  });
}

/** Buttons are pressed with the keyboard, which also tests that the pages work without a mouse. */
export const press = (within, name) => within.getByRole('button', { name, disabled: false }).press('Enter');

export const screenshot = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });

/** A network between a browser and this link. While `isDown`, it drops all data, and closes no connection. */
export async function relayTo(link) {
  const url = new URL(link);
  const [sockets, port, relay] = [[], Number(url.port), { isDown: false }];
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.push(from);
      from.on('data', (data) => relay.isDown || to.write(data));
      from.on('error', () => {}).on('close', () => relay.isDown || to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.port = server.address().port;
  const close = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  return Object.assign(relay, { link: url.href, close });
}
