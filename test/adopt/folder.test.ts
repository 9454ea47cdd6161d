import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { portableFaults } from '../../scenarios/_faults/all.ts';
import { updateSettings } from '../../src/adopt/settings-file.ts';
import { faultSchema } from '../../src/api/fault.ts';
import { readAdopted } from '../../src/catalogue/adopted/folder.ts';
import { drawPlacements } from '../../src/catalogue/adopted/mystery.ts';
import { keptPlacements } from '../../src/catalogue/adopted/scenarios.ts';
import { readSettings } from '../../src/catalogue/adopted/settings.ts';
import { openCatalogue, reselect } from '../../src/catalogue/catalogue.ts';
import { brokenFieldsOf } from '../../src/drill/changes/broken-fields.ts';
import { previewPlan } from '../../src/drill/plan/plan.ts';
import { adoptedWiki, teamApp, wikiSettings } from '../support/adopted.ts';
import { freshCli, scratch } from '../support/cli.ts';

const parent = await adoptedWiki();
const kept = keptPlacements(readAdopted(join(parent, 'wiki')));
const catalogue = await openCatalogue([parent], []);
const settingsIn = (text) => readSettings(join(scratch({ 'faultdrill.yaml': text }), 'faultdrill.yaml')).value;

describe('the scenarios of an adopted app', () => {
  test('every portable fault fits some part of it', () => {
    expect(portableFaults.length).toBeGreaterThanOrEqual(15);
    expect(new Set(kept.map(({ fault }) => fault))).toEqual(new Set(portableFaults));
    expect(new Set(catalogue.all.map(({ title }) => title)).size).toBe(kept.length + 1);
  });

  test.each([0, 4711])("on seed %i, each is valid, changes the app, and speaks in the app's names", (seed) => {
    for (const { id, target } of kept) {
      const plan = previewPlan(catalogue.select({ scenario: id, seed }).scenario, seed);
      const [fault] = plan.faults;
      expect(faultSchema.safeParse(fault).error, id).toBeUndefined();
      expect(brokenFieldsOf(plan.app, plan.faults, plan.prepared).get(fault), id).not.toEqual([]);
      expect(plan.objects.length - plan.desired.healthy.length, id).toBeLessThanOrEqual(1);
      const text = JSON.stringify([fault.hints, fault.fixes, fault.lesson]);
      expect(text, id).not.toMatch(/undefined|\[object/);
      expect(fault.lesson.cause, id).toMatch(new RegExp(`${target.name}|${target.service}`));
    }
  });

  test('a mystery has as many faults as were asked for, and never two in one layer of a target', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 6 }), fc.nat(), (count, seed) => {
        const drawn = drawPlacements(kept, count, seed);
        expect(new Set(drawn.map(({ fault, target }) => `${target.name} ${fault.layer}`)).size).toBe(count);
        expect(count === 1 || drawn.every(({ fault }) => !fault.isAlone)).toBe(true);
      }),
      { numRuns: 30 },
    );
  });

  test('a logged mystery gets the same faults again', async () => {
    const { choice } = catalogue.select({ scenario: 'Wiki-Mystery', seed: 9, faults: 4 });
    const again = await reselect({ ...choice, seed: 10 });
    expect(previewPlan(again.scenario, 9).faults.map(({ id }) => id)).toEqual(choice.drawn);
    expect(choice.drawn).toHaveLength(4);
  });

  test('leaving a Service out takes its checks and its scenarios away', async () => {
    const folder = await adoptedWiki(
      wikiSettings.replace('leaveOut: []', 'leaveOut: [Service/public, edge/DaemonSet/gateway-v2]'),
    );
    const ids = (await openCatalogue([folder], [])).all.map(({ id }) => id);
    expect(ids).toContain('wiki-selector-typo-pages');
    expect(ids.filter((id) => /public|gateway/.test(id))).toEqual([]);
  });
});

describe('faultdrill.yaml', () => {
  test.each([
    ['CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['empty lines and documents', (text) => `\n---\n\n${text.replaceAll('\n', '\n\n')}\n---\n`],
    [
      'another letter case',
      (text) =>
        text
          .replace(/^([ -]*)(\w+):/gm, (key) => key.toUpperCase())
          .replace('tcp\n', 'TCP\n')
          .replace('public', 'Public'),
    ],
    ['keys with no value, and a status that is no list', (text) => text.replaceAll(' []', '').replace('[200]', '200')],
  ])('reads the same with %s', (_name, change) => {
    expect(settingsIn(change(wikiSettings))).toEqual(settingsIn(wikiSettings));
  });

  test.each([
    ['port: 8080', 'port: 8081', /has no TCP port 8081. It has 8080/],
    ['service: public', 'service: pubic', /Did you mean edge\/public/],
    ['body: Team wiki', 'body: Team (wiki', /Invalid regular expression/],
    ['path: /health', 'paht: /health', /"paht" is not a known key/],
    ['status: [200]', 'status: [2000]', /from 100 to 599/],
    ['protocol: tcp', 'protocol: gopher', /must be one of https, http/],
    ['format: 1', 'format: 2', /upgrade faultdrill/],
  ])('%s → %s is reported with its line, and nothing is created', async (right, wrong, message) => {
    const text = wikiSettings.replace(right, wrong);
    const line = text.slice(0, text.indexOf(wrong)).split('\n').length;
    const cwd = await adoptedWiki(text);
    for (const args of [['adopt', teamApp('wiki'), '--name', 'wiki'], 'start wiki-mystery --scenarios .']) {
      const { exitCode, stderr } = await freshCli()(args, { cwd });
      expect(exitCode, stderr).toBe(2);
      expect(stderr).toContain(`faultdrill.yaml:${line}:`);
      expect(stderr.replace(/\s+/g, ' ')).toMatch(message);
    }
    expect(readFileSync(join(cwd, 'wiki/faultdrill.yaml'), 'utf8')).toBe(text);
  });

  test("what is learned reads back unchanged, and the user's comments stay", async () => {
    const file = join(
      scratch({ 'faultdrill.yaml': '# Ours.\r\nName: wiki # short\r\nCHECKS:\r\n' }),
      'faultdrill.yaml',
    );
    const checks = [
      { service: 'db', port: 5432, protocol: 'tcp', send: '\0\0\0\t\0\x03\r\n\r\n', body: "^\\+it's [^]" },
      { service: 'no', port: 80, protocol: 'http', path: '/#', headers: { Host: '1.0' }, status: [200, 302] },
    ];
    await updateSettings(file, { checks, startSeconds: 12 }, ['Not checked: stats']);
    expect(readSettings(file).value).toMatchObject({ checks, startSeconds: 12 });
    expect(readFileSync(file, 'utf8')).toMatch(/# Ours[\s\S]*# short[\s\S]*# Not checked: stats/);
  });
});

describe('adopt refuses, and writes nothing', () => {
  test.each([
    ['adopt app --name app', /exists already, and `adopt` did not write it/],
    ['adopt app --name Shop', /cannot name an app/],
    ['adopt app --name shop --only typo', /no portable fault "typo"[\s\S]*selector-typo/],
    ['adopt app --name shop --set a=b', /has no Chart.yaml/],
    ['adopt app --name shop --images none.tar', /no file none.tar/],
    ['adopt none --name shop', /no file or folder none/],
    ['adopt app --name shop', /web.yaml:2: it is not valid YAML/],
  ])('%s', async (args, message) => {
    const cwd = scratch({ 'app/web.yaml': 'kind: [Service\n' });
    const { exitCode, stderr } = await freshCli()(args, { cwd });
    expect([exitCode, readdirSync(cwd, { recursive: true })]).toEqual([2, ['app', 'app/web.yaml']]);
    expect(stderr).toMatch(message);
  });
});
