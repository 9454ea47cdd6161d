import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { entryText } from '../../src/debrief/timeline.ts';
import { brokenFieldsOf } from '../../src/drill/changes/broken-fields.ts';
import { withHidden } from '../../src/drill/changes/secrets.ts';
import { cluesIn, everydayTexts } from '../../src/drill/commands/clues.ts';
import { Transcript } from '../../src/drill/commands/transcript.ts';
import { upgradedLog } from '../../src/drill/store/upgrade.ts';
import { quote } from '../../src/util/quote.ts';
import { happened } from '../support/drills.ts';
import { ledgerAfter } from '../support/ledger.ts';
import '../support/seed.ts';
import { debriefOf } from '../../src/debrief/debrief.ts';
import { summaryOf } from '../../src/debrief/summary.ts';
import { judged } from '../../src/drill/commands/spool.ts';

const [start, end] = [(line) => `\x1b]7717;${line}\x07`, '\x1b]7717;\x07'];

test('a transcript gives the same commands however its bytes are cut', () => {
  const bytes = Buffer.from(`$ ${start('cat ä')}\x1b[1mgrüß\x1b[0m\r\n${end}$ typed ${start('exit')}bye`);
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
      const commands = [];
      const transcript = new Transcript(({ line, output }) =>
        commands.push([line, output.map(({ text }) => text).join('')]),
      );
      const places = [0, ...cuts.toSorted((a, b) => a - b), bytes.length];
      for (const [index, place] of places.slice(1).entries()) transcript.write(bytes.subarray(places[index], place));
      transcript.end();
      expect(commands).toEqual([
        ['cat ä', '\x1b[1mgrüß\x1b[0m\r\n'],
        ['exit', 'bye'],
      ]);
    }),
  );
});

function cluesFor(id) {
  const { plan, outage, now } = ledgerAfter(id, () => {});
  const [fault] = plan.faults;
  return brokenFieldsOf(plan.app, plan.faults, plan.prepared)
    .get(fault)
    .flatMap(({ kind, name, path }) => {
      const [live, healthy] = [outage.objects, now].map((all) =>
        all.find((each) => each.kind === kind && each.metadata.name === name),
      );
      return cluesIn(live, healthy, [path], everydayTexts(plan.desired.healthy));
    });
}

test.each([
  ['default-deny', 'kubectl get netpol -o json', '"matchLabels": {\n  "app": "web-v1"\n}', true],
  ['default-deny', 'kubectl get netpol', 'allow-to-api   app=api   5m', false],
  ['udp-as-tcp', 'kubectl get svc', 'stats   ClusterIP   10.96.0.5   <none>   8125/TCP   5m', true],
  ['udp-as-tcp', 'kubectl get svc storefront -o yaml', 'name: storefront\n    protocol: TCP', false],
  ['udp-as-tcp', 'kubectl get svc -o name', 'service/stats', false],
  ['local-traffic-policy', 'kubectl describe svc web', 'External Traffic Policy:  Local', true],
  ['local-traffic-policy', 'kubectl get svc web -o jsonpath={.spec.externalTrafficPolicy}', 'Local', true],
  ['local-traffic-policy', 'kubectl describe pod web-1', 'Type: Local', false],
  ['volume-full', 'kubectl get cm postgres-config -o json', `"a = 1\\nlog_statement = 'all'\\n"`, true],
  ['volume-full', 'hint', "log_statement = 'all'", false],
])('in %s, `%s` with this output shows the fault: %j %s', (id, line, text, isShown) => {
  const at = '2026-01-01T00:00:00.000Z';
  const { shown } = judged({ at, endedAt: at, line, output: [{ at, text }] }, { fault: cluesFor(id) });
  expect(shown).toEqual(isShown ? { fault: at } : {});
});

describe('the debrief', () => {
  const timeOf = (seconds) => happened.hint(seconds).at;
  const typed = (seconds, line, isShown) => ({
    ...{ type: 'command', at: timeOf(seconds + 1) },
    entry: {
      at: timeOf(seconds - 0.2),
      endedAt: timeOf(seconds + 0.5),
      line,
      shown: isShown ? { 'label-typo': timeOf(seconds) } : {},
    },
  });
  function debriefWith(...events) {
    const [started, ready] = happened.opening();
    const answers = ready.answers.map((answer) => ({ ...answer, hasValue: true }));
    return debriefOf('a', upgradedLog([started, { ...ready, answers }, ...events, happened.verified(90, 'solved')]));
  }
  const seen = (...events) => new Map(summaryOf(debriefWith(...events))).get('Culprit first seen');
  const list = (seconds) => happened.api(seconds, 'list', 'services');

  test('dates the first sight by the output, and says when it cannot', () => {
    const names = [list(10), typed(10, 'kubectl get svc -o name'), list(15), typed(15, 'kubectl __complete get svc')];
    const wide = [list(20), typed(20, 'kubectl get svc -o wide', true)];
    expect(seen(...names)).toBe('not in the output of any command before the fix');
    expect(seen(...names, ...wide)).toBe('after 0:20');
    expect(seen(list(5))).toBe('not known, because it was read with a program whose output was not recorded');
    expect(seen(list(5), ...wide)).toMatch(/^after 0:20, or earlier/);
    expect(
      debriefWith(...names, ...wide, typed(30, 'cat notes'))
        .timeline.slice(1, -1)
        .map(entryText),
    ).toEqual(['$ kubectl get svc -o name', '$ kubectl get svc -o wide', '$ cat notes']);
  });

  test('never dates the repair before the mitigation', () => {
    const [started, ready] = happened.opening();
    const traffic = { type: 'traffic', flows: true, at: timeOf(41) };
    const verdict = { ...happened.verified(30, 'solved'), at: timeOf(43) };
    const timesOf = (more) => {
      const { trafficBackSeconds, solvedSeconds } = debriefOf('a', [started, ready, traffic, { ...verdict, ...more }]);
      return [trafficBackSeconds, solvedSeconds];
    };
    expect([timesOf({}), timesOf({ settledAt: timeOf(42) })]).toEqual([
      [30, 30],
      [41, 42],
    ]);
  });
});

test('a password in SQL is hidden, whatever quotes the shell needed', () => {
  for (const line of [`psql -c "ALTER ROLE a PASSWORD 'figtree'"`, quote(`ALTER ROLE a WITH PASSWORD 'figtree'`)])
    expect(withHidden(line, [])).not.toContain('figtree');
});
