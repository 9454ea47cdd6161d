import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { paramsOf, placeholderLocation } from '../../src/drill/plan/plan.ts';
import { faults, shop } from '../../src/index.ts';
import { root, scratch } from '../support/cli.ts';
import { scenario } from '../support/drills.ts';
import { releasedJson } from '../support/released.ts';

const inRoot = execa({ cwd: root, preferLocal: true, reject: false, all: true });

test('api-report.txt and docs/api.md match the source', async () => {
  const { exitCode, all } = await inRoot`jiti scripts/api/main.ts --check`;
  expect(exitCode, all).toBe(0);
});

describe('a program written for release 0fd2653', () => {
  const { runtime, types } = releasedJson('exports.json');

  test('finds every value that it could import', async () => {
    const script = `
      const api = await import(${JSON.stringify(pathToFileURL(join(root, 'dist/src/index.js')))});
      const names = ${JSON.stringify(runtime)};
      console.log(JSON.stringify(names.filter((name) => !name.split('.').reduce((from, key) => from?.[key], api))));`;
    expect((await inRoot({ input: script })`node --input-type module`).all).toBe('[]');
  });

  test('finds every type, and can use the old fields of a fault', async () => {
    const program = `
      import * as api from ${JSON.stringify(join(root, 'dist/src/index.js'))};
      export type All = [${types.map((name) => `api.${name}${name === 'ObjectOf' ? "<'Pod'>" : ''}`)}];
      export const mine: api.FaultMaker = (app: api.App, setting: api.Setting) => {
        const base = api.faults.labelTypo(app, setting);
        return {
          ...base,
          equip: (manifests) => base.equip?.(manifests),
          edit: (manifests: api.Manifests) => manifests.add(...api.parts.frontDoor(setting, 'a', 'b')),
          arm: async (scene: api.Scene) => void (await scene.kube.list('Pod').catch((error) => error instanceof api.Refusal)),
        };
      };`;
    const file = join(scratch({ 'old.mts': program }), 'old.mts');
    const { exitCode, all } = await inRoot`tsc --ignoreConfig --strict --noEmit --module nodenext --types node ${file}`;
    expect(exitCode, all).toBe(0);
  });
});

describe("a fault's old fields", () => {
  const params = paramsOf(scenario('label-typo'), 0, placeholderLocation);
  const builtIn = faults.labelTypo(shop(params), params);
  const mine = () => {};
  const { edit: _edit, ...withoutEdit } = builtIn;

  test('are moved to their new names', () => {
    const [equip, edit, arm] = [() => 1, () => 2, async () => {}];
    expect(renamedHooksOf({ id: 'a', equip, edit, arm })).toEqual({
      prepareManifests: equip,
      breakManifests: edit,
      beforeWorkloads: arm,
    });
  });

  test.each([
    ['unchanged', { ...builtIn }, builtIn.edit],
    ['with its old field replaced', { ...builtIn, edit: mine }, mine],
    ['with its new field replaced', { ...builtIn, breakManifests: mine }, mine],
    ['with its old field unset', { ...builtIn, edit: undefined }, undefined],
    ['with its new field unset', { ...builtIn, breakManifests: undefined }, undefined],
    [
      'by its string keys, with its old field replaced',
      { ...Object.fromEntries(Object.entries(builtIn)), edit: mine },
      mine,
    ],
    ['with its old field left out', withoutEdit, undefined],
  ])('a copy of a built-in fault %s does what its author wrote', (_how, fault, expected) => {
    expect(builtIn.edit).toBeTypeOf('function');
    expect(renamedHooksOf(fault).breakManifests).toBe(expected);
    expect(renamedHooksOf(fault).prepareManifests).toBe(builtIn.equip);
  });

  test('may not be given under both names', () => {
    expect(() => renamedHooksOf({ edit: mine, breakManifests: () => {} })).toThrow('Keep only `breakManifests`');
  });
});
