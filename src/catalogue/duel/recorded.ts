import { fileURLToPath } from 'node:url';
import { lines } from '../../api/commands.ts';
import type { Fault } from '../../api/fault.ts';
import type { Hop } from '../../api/hops.ts';
import type { Need, ScenarioParams } from '../../api/params.ts';
import { drawFrom } from '../../api/random.ts';
import type { Scenario } from '../../api/scenario.ts';
import { previewPlan } from '../../drill/plan/plan.ts';
import type { Ref } from '../../kube/objects.ts';
import { replacing } from '../../secrets/encodings.ts';
import { readPrivate } from '../../secrets/private-file.ts';
import { standInsOf } from '../../secrets/stand-ins.ts';
import { loadAdopted } from '../adopted/load.ts';
import { type DuelApp, findDuelApp } from './apps.ts';

/** How a team broke an app in a duel. */
export interface RecordedBreak {
  /** The scenario's id. */
  id: string;
  /** Names only the symptom. */
  title: string;
  /** The name of a built-in or adopted app. */
  app: string;
  /** For an adopted app: its folder. */
  folder?: string;
  /** The commands fit the app's names and ports for this seed, so every drill gets those. */
  seed: number;
  /** The alert that the fixers get. */
  page: string;
  /** The fourth hint is the cause, with the commands of `mends`. */
  hints: [string, string, string];
  /** What was wrong. */
  cause: string;
  /** The id of a check that fails while the app is broken. */
  failingCheck: string;
  /** The objects that were changed. */
  culprits: Ref[];
  /** What the commands need besides a namespace. */
  needs?: Need[];
  /** The file with the parts of the commands that must not be shared. */
  privateFile?: URL;
  /** The shell commands that break the healthy app. */
  breaks(params: ScenarioParams): string[];
  /** The shell commands that undo them. */
  mends(params: ScenarioParams): string[];
}

const hops: Record<string, Hop> = { Service: 'service', NetworkPolicy: 'network', Ingress: 'ingress' };

/** The scenario in which a duel's break is made again. "Save as a scenario" writes a call of this function. */
export function recordedBreak(recorded: RecordedBreak): Scenario {
  const { app, folder, privateFile } = recorded;
  const own = folder === undefined ? [] : loadAdopted(folder).map((each) => ({ ...each, folder }));
  const found = findDuelApp(app, own);
  const texts = privateFile ? readPrivate(fileURLToPath(new URL('.', privateFile))).texts : {};
  if (privateFile && Object.keys(texts).length === 0)
    throw new Error(
      `${fileURLToPath(privateFile)} is missing. Get it from whoever saved this break, and do not commit it.`,
    );
  const standIns = standInsOf(previewPlan(found.scenario, recorded.seed).desired.healthy);
  const [withTexts, withSecrets] = [
    replacing(Object.entries(texts)),
    replacing(standIns.map(([secret, standIn]) => [standIn, secret])),
  ];
  const filled = (commands: string[]) => commands.map(withTexts).map(withSecrets);
  return brokenScenario(found, {
    ...recorded,
    breaks: (params) => filled(recorded.breaks(params)),
    mends: (params) => filled(recorded.mends(params)),
  });
}

export function brokenScenario({ scenario }: DuelApp, recorded: RecordedBreak): Scenario {
  const { id, title, seed, page, hints, cause, failingCheck, culprits, needs } = recorded;
  const [first, second, third] = hints;
  const fault = (params: ScenarioParams): Fault => ({
    id: 'break',
    needs,
    culprits,
    hop: hops[culprits[0]?.kind ?? ''] ?? 'pod',
    spoilers: /(?!)/,
    inject: async ({ sh }) => void (await sh(lines(...recorded.breaks(params)))),
    // Nobody knows all the ways to mend it, so the break is whatever keeps its check failing.
    async present(context) {
      const check = context.app.checks.find((each) => each.id === failingCheck);
      return (await check?.observe(context))?.status === 'fail';
    },
    presentIsSymptom: true,
    symptoms: { [failingCheck]: 'fails' },
    hints: [{ text: first }, { text: second }, { text: third }],
    fixes: [
      {
        title: `${cause.replace(/[.!?]?$/, (end) => end || '.')} Undo the breakers' changes`,
        run: lines(...recorded.mends(params)) || '# The breakers changed no object.',
        tradeoff: 'These commands put back every object that the breakers changed.',
      },
    ],
    shortcuts: [],
    lesson: {
      cause,
      blindSpot: 'A team chose this outage in a duel. Ask which of your own checks would have noticed it.',
      prevention: 'Ask which review, policy or permission would have stopped this change.',
    },
  });
  return {
    ...scenario,
    id,
    title,
    story: () => page,
    app: (params) => scenario.app({ ...params, seed, draw: drawFrom(seed) }),
    faults: [(_app, params) => fault(params)],
  };
}
