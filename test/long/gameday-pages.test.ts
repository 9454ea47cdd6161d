// The pages in a browser. What they do here does not depend on a cluster, so the drills are stand-ins.
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../../src/gameday/web/server.ts';
import { linksOf } from '../../src/gameday/web/views.ts';
import { closeAfterTest, file, loadEvent, mockDrills } from '../gameday/support.ts';
import { launchChromium, press, screenshot } from '../support/browser.ts';
import { control, soon } from '../support/gameday.ts';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterEach(() => expect(browser.problems).toEqual([]));
afterAll(() => browser?.close());

async function served(change = {}) {
  mockDrills();
  const event = await loadEvent({ ...file, ...change });
  const { server, baseUrl } = await serve(event, { host: '127.0.0.1', port: 0 });
  closeAfterTest(server);
  return { event, links: linksOf(event, baseUrl) };
}

async function open(...args) {
  const page = await browser.open(...args);
  onTestFinished(() => page.close());
  await page.getByRole('heading', { level: 1 }).waitFor();
  await page.addStyleTag({ content: '* { font-family: "DejaVu Sans" !important }' });
  return page;
}

describe('the diagnosis', () => {
  const diagnosisIn = (event) => soon(() => event.teams[0].record.plays[0].diagnosis);

  test('keeps the words of two teammates who write at the same time', async () => {
    const { event, links } = await served();
    event.start();
    const pages = [await open(links.teams[0].url), await open(links.teams[0].url)];
    const lines = ['It is the port of the Service.', 'No, look at the selector first.'];
    // Someone who already sees a teammate's first letter would write on behind it, so nothing is saved until both have begun.
    const begun = new Set();
    for (const page of pages)
      await page.route('**/diagnosis', async (route) => {
        begun.add(page);
        await soon(() => begun.size).toBe(pages.length);
        await route.fallback();
      });
    await Promise.all(
      pages.map((page, index) => page.getByLabel('Your diagnosis').pressSequentially(lines[index], { delay: 70 })),
    );
    const inAnyOrder = (texts) => expect.toBeOneOf([texts.join(''), texts.toReversed().join('')]);
    await soon(() => event.teams[0].attempt.diagnosis).toEqual(inAnyOrder(lines));
    for (const page of pages)
      await soon(() => page.getByLabel('Your diagnosis').inputValue()).toBe(event.teams[0].attempt.diagnosis);

    // Each goes on behind their own words, wherever those are now.
    for (const page of pages) await page.keyboard.type(' Sure.');
    await soon(() => event.teams[0].attempt.diagnosis).toEqual(inAnyOrder(lines.map((line) => `${line} Sure.`)));
  });

  test('has each word once, if the answer to a save is lost', async () => {
    const { event, links } = await served();
    event.start();
    const page = await open(links.teams[0].url);
    await page.route('**/diagnosis', (route) => route.fetch().then(() => route.abort()));
    await page.getByLabel('Your diagnosis').pressSequentially('The port', { delay: 150 });
    await page.getByText('Not saved yet').waitFor();
    await page.unrouteAll({ behavior: 'wait' });
    await page.keyboard.type(' is wrong 😀');
    await page.getByText('Saved. Your team').waitFor();
    expect(event.teams[0].attempt.diagnosis).toBe('The port is wrong 😀');
  });

  test.each(['reload', 'end', 'next'])('is not lost if %s comes before it is saved', async (action) => {
    const { event, links } = await served();
    event.start();
    const page = await open(links.teams[0].url);
    await page.route('**/diagnosis', (route) => route.abort());
    await page.getByLabel('Your diagnosis').fill('Half a thou');
    await page.getByText('Not saved yet').waitFor();
    await (action === 'reload' ? page.reload() : control(links, { action }));
    await page.unrouteAll();
    await diagnosisIn(event).toBe('Half a thou');
  });
});

describe('the scoreboard', () => {
  const screens = [
    { width: 1920, height: 1080 },
    { width: 1280, height: 720 },
    { width: 1024, height: 768 },
  ];
  test.each([2, 6, 7, 12, 20])('fits %i teams with long names', async (count) => {
    const teams = Array.from(
      { length: count },
      (_team, index) => `${['Wolfram Mountain Men', 'W'.repeat(55)][index % 2]} ${index}`,
    );
    const { event, links } = await served({ teams });
    event.start();
    for (const team of event.teams) {
      team.summaries[0] = {
        points: 1085,
        hints: [1, 2, 3],
        freeHints: 1,
        deductions: 'hints −20',
        outcome: 'workaround',
      };
      team.attempt.strip = [[0, 'down']];
    }
    for (const screen of screens) {
      const page = await open(links.scoreboard, screen);
      await screenshot(page, `scoreboard-${count}-${screen.width}`);
      const cutOff = await page.$$eval('td, thead th', (cells) =>
        cells
          .filter((cell) => {
            const { right, bottom } = cell.getBoundingClientRect();
            return right > innerWidth || bottom > innerHeight || cell.scrollWidth > cell.clientWidth + 1;
          })
          .map((cell) => cell.textContent),
      );
      expect(cutOff, `at ${screen.width}`).toEqual([]);
    }
  });

  test("has neither the last round's title nor its clock once the event is over", async () => {
    const { links } = await served();
    const page = await open(links.scoreboard);
    for (const action of ['start', 'next', 'start', 'finish']) await control(links, { action });
    await page.getByRole('heading', { name: 'Final results' }).waitFor();
    await screenshot(page, 'scoreboard-final');
    expect(await page.locator('body').innerText()).not.toMatch(/Title of|\d:\d\d/);
  });
});

test('on a phone, no word of a title is broken, and nothing is wider than the screen', async () => {
  const { event, links } = await served();
  event.spec.scenario.title = 'Subscriptions intermittently cannot authenticate';
  event.start();
  for (const [name, link] of Object.entries({ team: links.teams[0].url, facilitator: links.facilitator })) {
    const page = await open(link, { width: 360, height: 740 });
    await screenshot(page, `phone-${name}`);
    const linesOfWords = await page.$eval('h1', ({ firstChild }) =>
      [...firstChild.data.matchAll(/\S+/g)].map(({ 0: word, index }) => {
        const range = new Range();
        range.setStart(firstChild, index);
        range.setEnd(firstChild, index + word.length);
        return range.getClientRects().length;
      }),
    );
    expect([linesOfWords, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([[1, 1, 1, 1], 360]);
  }
});

describe("the facilitator's page", () => {
  test('starts once and sends once on a double click, and on Enter pressed twice', async () => {
    const { event, links } = await served();
    const page = await open(links.facilitator);
    await page.getByRole('button', { name: 'Start the round' }).dblclick({ delay: 60 });
    await page.getByRole('button', { name: 'Pause', disabled: false }).waitFor();
    await page.getByLabel('Message').fill('Hello');
    await page.getByRole('button', { name: 'Send' }).dblclick();
    await page.getByText('To all: Hello').waitFor();
    await soon(async () => {
      await page.getByLabel('Message').fill('Again');
      await Promise.all([page.keyboard.press('Enter'), page.keyboard.press('Enter')]);
      await page.waitForTimeout(1000);
      return event.state.messages.length;
    }).toBeGreaterThan(1);
    expect([event.state.phase, event.state.messages.map(({ text }) => text)]).toEqual(['running', ['Hello', 'Again']]);
  });

  test('clears the banner of a refused action when the round goes on', async () => {
    const { event, links } = await served();
    event.start();
    event.pause();
    event.state.elapsed = event.seconds;
    const page = await open(links.facilitator);
    await press(page, 'Resume');
    await soon(() => page.getByRole('alert').innerText()).toContain('Time is up. Extend');
    await control(links, { action: 'extend', minutes: 5 });
    await page.getByText('Running', { exact: true }).waitFor();
    expect(await page.locator('[role=alert]').innerText()).toBe('');
  });
});

test('a debrief that is opened too early is a page that says so', async () => {
  const { links } = await served();
  const page = await open(`${links.teams[0].url}debrief/1`);
  expect(await page.locator('body').innerText()).toMatch(/^Not available\s+A debrief is available only after/);
});
