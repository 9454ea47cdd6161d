import { defaultPool } from '../../catalogue/pools.ts';
import { nodeNames, playerKubeconfig, readCluster } from '../../cluster/record.ts';
import { whatCostsPoints } from '../../debrief/score.ts';
import type { Current } from '../../drill/store/current.ts';
import { eventsOf } from '../../drill/store/events.ts';
import { conclusionOf, type Report, shownChecks } from '../../drill/store/verdict.ts';
import { escapeControls } from '../../util/text.ts';
import { paint, prose, wrap } from './print.ts';

export function statusOf({ directory, started, ready, events }: Current) {
  return {
    scenario: started.hidden ? null : started.scenario,
    title: started.title,
    seed: started.seed,
    pool: started.pool ?? null,
    drill: directory.name,
    kubernetes: started.kubernetes ?? null,
    namespace: ready.namespace,
    nodes: ready.audited === null ? [] : nodeNames(directory, readCluster(directory)?.nodeCount),
    kubeconfig: playerKubeconfig(directory),
    workspace: ready.workspace,
    url: ready.url,
    toolboxImage: ready.images.toolbox,
    probeImage: ready.images.app,
    hintsUsed: eventsOf(events, 'hint').length,
  };
}

export function statusText(status: ReturnType<typeof statusOf>, clusterIsUp: boolean): string {
  const rows = Object.entries({
    Drill: status.title,
    Seed: status.seed,
    Pool: status.pool,
    Hints: status.hintsUsed,
    Kubernetes: status.kubernetes,
    Namespace: status.namespace,
    Nodes: status.nodes.length > 1 ? status.nodes.join(', ') : null,
    Address: status.url,
    Repository: status.workspace,
    Kubeconfig: status.kubeconfig,
    Toolbox: `${status.toolboxImage} (for kubectl debug)`,
    Cluster: clusterIsUp ? 'up' : 'does not answer. `faultdrill reset` replaces it.',
  });
  return rows
    .filter(([, value]) => value !== null)
    .map(([name, value]) => name.padEnd(12) + escapeControls(String(value)))
    .join('\n');
}

export const briefingWithPoints = ({ briefing }: Current['ready']): string => `${briefing}\n\n${whatCostsPoints()}`;

export function briefingText({ started, ready }: Current): string {
  const pool = (started.pool ?? defaultPool) === defaultPool ? '' : `, pool ${started.pool}`;
  return `\n${paint('bold', escapeControls(started.title))}  (seed ${started.seed}${pool})\n\n${prose(briefingWithPoints(ready))}\n`;
}

const marks = { pass: ['green', 'pass'], fail: ['red', 'FAIL'], unknown: ['yellow', ' ?  '] } as const;

export const markOf = (status: keyof typeof marks): string => paint(marks[status][0], marks[status][1]);

const colours = { solved: 'green', workaround: 'yellow', broken: 'red', unknown: 'yellow' } as const;

export function reportText({ status, checks }: Report, ownConclusion?: string): string {
  const rows = shownChecks({ checks }).map((check) => {
    const evidence = check.kind === 'guard' && check.status === 'pass' ? '' : `\n        ${wrap(check.evidence, 8)}`;
    return `  ${markOf(check.status)}  ${wrap(check.title, 8)}${evidence}`;
  });
  const conclusion =
    ownConclusion ?? `${conclusionOf({ status, checks })}${status === 'solved' ? ' See `faultdrill debrief`.' : ''}`;
  return `${rows.join('\n')}\n\n${paint([colours[status], 'bold'], status)}${wrap(`${status}: ${conclusion}`).slice(status.length)}`;
}
