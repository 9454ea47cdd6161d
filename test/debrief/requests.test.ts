import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { debriefFormats } from '../../src/cli/output/debrief.ts';
import { debriefOf } from '../../src/debrief/debrief.ts';
import { describeChange } from '../../src/debrief/describe.ts';
import { activityOf } from '../../src/drill/store/activity.ts';
import { DrillLog } from '../../src/drill/store/log.ts';
import { boundedBody, plainBody } from '../../src/drill/store/request.ts';
import { summarize } from '../../src/gameday/team/summary.ts';
import { scratch } from '../support/cli.ts';
import { happened, jsonLines } from '../support/drills.ts';

const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"a":1}' };
const restarted = { template: { metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': 'now' } } } };
const described = (body) => {
  const activity = activityOf(happened.api(1, 'patch', 'things', 'a', body).entry);
  return activity && describeChange(activity);
};

test.each([
  [{ data: { a: 'b' }, metadata: { annotations } }, 'patched things/a: data.a=b'],
  [{ metadata: { annotations }, spec: { replicas: 2 } }, 'patched things/a: spec.replicas=2'],
  [
    { data: { a: '"metadata":{"annotations":{}},' } },
    'patched things/a: data.a="\\"metadata\\":{\\"annotations\\":{}},"',
  ],
  [{ spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } }, 'patched things/a: tmp.emptyDir={}'],
  [
    { spec: { ports: [{ port: 81 }, { $patch: 'delete', port: 80 }] } },
    'patched things/a: ports.port=81, removed 80 from spec.ports',
  ],
  [[{ op: 'remove', path: '/metadata/labels/a~1b' }], 'patched things/a: removed labels.a/b'],
  [{ metadata: { annotations }, spec: restarted }, 'restarted things/a'],
  [{ apiVersion: 'v1', kind: 'Thing', metadata: { name: 'a' } }, 'applied things/a'],
  [{ metadata: { annotations } }, undefined],
  [[{ op: 'replace', path: '/metadata/managedFields', value: [{ manager: 'a' }] }], undefined],
])('the patch %j is described as %s', (body, text) => expect(described(body)).toBe(text));

test('an eviction is not described as a new pod', () => {
  const { entry } = happened.api(1, 'create', 'pods', 'api-1');
  const activity = activityOf({ ...entry, objectRef: { ...entry.objectRef, subresource: 'eviction' } });
  expect(describeChange(activity)).toBe('evicted pods/api-1');
});

const key = fc.constantFrom(
  ...'metadata annotations spec name op path value $patch $retainKeys toString constructor __proto__'.split(' '),
);
const { body } = fc.letrec((tie) => ({
  body: fc.oneof(
    { maxDepth: 4 },
    fc.jsonValue({ maxDepth: 1 }),
    fc.array(tie('body'), { maxLength: 3 }),
    fc.dictionary(key, tie('body'), { maxKeys: 4 }),
  ),
}));

describe('one entry never stops a score or a debrief', () => {
  const log = new DrillLog(join(scratch(), 'a.jsonl'));
  const { at } = happened.hint(8);
  const object = { resource: 'services', name: 'catalog' };
  const changes = [{ fault: 'label-typo', title: 'Service catalog', diff: '', object, paths: [['spec', 'selector']] }];
  const { entry } = happened.api(5, 'patch', 'services', 'catalog');

  function expectWhole(line) {
    const ending = [{ type: 'changes', changes, at }, happened.verified(9, 'solved')];
    writeFileSync(log.file, `${jsonLines(happened.opening())}${line}\n${jsonLines(ending)}`);
    expect(summarize(log)).toMatchObject({ outcome: 'solved', points: 100 });
    for (const write of Object.values(debriefFormats)) expect(write(debriefOf('a', log.read()))).toContain('solved');
  }

  test('whatever its body is', () => {
    fc.assert(
      fc.property(body, (requestObject) =>
        expectWhole(JSON.stringify({ type: 'api', at, entry: { ...entry, requestObject } })),
      ),
    );
  });

  test('whatever any other field is', () => {
    const field = fc.constantFrom(...Object.keys(entry), 'user', 'printed', 'returned', 'isPartial');
    const damaged = fc.oneof(
      body,
      fc.tuple(field, body).map(([name, value]) => ({ ...entry, [name]: value })),
    );
    fc.assert(
      fc.property(fc.constantFrom('api', 'node'), damaged, (type, entry) =>
        expectWhole(JSON.stringify({ type, at, entry })),
      ),
    );
  });

  test('however deeply its body is nested', () => {
    const line = JSON.stringify({ type: 'api', at, entry: { ...entry, requestObject: 'DEEP' } });
    expectWhole(line.replace('"DEEP"', `${'{"a":'.repeat(9000)}1${'}'.repeat(9000)}`));
  });
});

describe('a large body', () => {
  test('keeps all its fields if its texts can be shortened', () => {
    expect(boundedBody({ data: { a: 'x'.repeat(9000), b: 'y' } })).toEqual({
      requestObject: { data: { a: `${'x'.repeat(200)}…`, b: 'y' } },
    });
  });

  test('stays a value of at most 8,000 characters, which begins as the body does', () => {
    fc.assert(
      fc.property(body, fc.integer({ min: 1, max: 3000 }), (item, count) => {
        const { requestObject, isPartial } = boundedBody(plainBody({ first: 1, items: Array(count).fill(item) }));
        expect(JSON.stringify(requestObject).length).toBeLessThanOrEqual(8000);
        expect(requestObject.first).toBe(1);
        if (!isPartial) expect(requestObject.items).toHaveLength(count);
      }),
      { numRuns: 30 },
    );
  });
});
