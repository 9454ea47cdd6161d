import { defaultPool } from '../../catalogue/pools.ts';
import { playerKubeconfig } from '../../cluster/record.ts';
import type { Current } from '../../drill/store/current.ts';
import { eventsOf } from '../../drill/store/events.ts';
import type { Report, Verdict } from '../../drill/store/verdict.ts';
import { escapeControls } from '../../util/text.ts';
import { paint, prose, wrap } from './print.ts';

export function statusOf({ directory, started, ready, events }: Current) {
  return {
    scenario: started.scenario,
    title: started.title,
    seed: started.seed,
    pool: started.scenario === 'mystery' ? (started.pool ?? defaultPool) : null,
    drill: directory.name,
    // The first release logged no version, and its kind clusters all had this one.
    kubernetes: started.kubernetes ?? (ready.audited === null ? null : '1.34'),
    namespace: ready.namespace,
    kubeconfig: playerKubeconfig(directory),
    workspace: ready.workspace,
    url: ready.url,
    toolboxImage: ready.images.toolbox,
    probeImage: ready.images.app,
    hintsUsed: eventsOf(events, 'hint').length,
  };
}

export function briefingText({ started, ready }: Current): string {
  const pool = (started.pool ?? defaultPool) === defaultPool ? '' : `, pool ${started.pool}`;
  return `\n${paint('bold', escapeControls(started.title))}  (seed ${started.seed}${pool})\n\n${prose(ready.briefing)}\n`;
}

const marks = { pass: ['green', 'pass'], fail: ['red', 'FAIL'], unknown: ['yellow', ' ?  '] } as const;

const closings: Record<Verdict, ['green' | 'yellow' | 'red', string]> = {
  solved: ['green', 'Real traffic gets through, and the fix will last. See `faultdrill debrief`.'],
  workaround: ['yellow', 'Traffic flows, but a house rule is broken.'],
  broken: ['red', 'Keep looking, or take a `hint`.'],
  unknown: ['yellow', 'It could not be checked. That does not mean your fix is wrong.'],
};

export function reportText({ status, checks }: Report): string {
  const flows = checks.every((check) => check.kind === 'guard' || check.status === 'pass');
  const rows = checks
    .filter(({ kind }) => flows || kind !== 'guard')
    .map((check) => {
      const [colour, mark] = marks[check.status];
      const evidence = check.kind === 'guard' && check.status === 'pass' ? '' : `\n        ${wrap(check.evidence, 8)}`;
      return `  ${paint(colour, mark)}  ${wrap(check.title, 8)}${evidence}`;
    });
  const [colour, closing] = closings[status];
  return `${rows.join('\n')}\n\n${paint([colour, 'bold'], status)}: ${wrap(closing)}`;
}
