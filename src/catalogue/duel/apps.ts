// The apps that a duel can be played on.

import { bookshop } from '../../../scenarios/_apps/bookshop/app.ts';
import { lostOrders } from '../../../scenarios/_apps/bookshop/orders.ts';
import { guestbook, lostEntries } from '../../../scenarios/_apps/guestbook.ts';
import { mysteryBackground, mysteryShop } from '../../../scenarios/_apps/mystery.ts';
import { payments } from '../../../scenarios/_apps/payments.ts';
import { editApp } from '../../../scenarios/_apps/variants.ts';
import type { App, DrillContext } from '../../api/app.ts';
import type { ScenarioParams } from '../../api/params.ts';
import type { Scenario } from '../../api/scenario.ts';
import { UsageProblem } from '../../util/problem.ts';
import type { AdoptedScenario } from '../adopted/load.ts';
import { type MenuFault, portableMenu } from './menu.ts';

export interface DuelApp {
  name: string;
  /** For an adopted app: its folder. */
  folder?: string;
  /** The healthy app, as a scenario without faults. */
  scenario: Scenario;
  menu(params: ScenarioParams): MenuFault[];
  /** Says what is missing, if the app can tell that its data has been deleted. */
  lostData?(context: DrillContext): Promise<string | undefined>;
}

function shopWithBackground(params: ScenarioParams): App {
  const app = mysteryShop(params);
  return editApp(app, (manifests) => mysteryBackground(app, params).prepareManifests?.(manifests));
}

type Base = Pick<Scenario, 'namespace' | 'app' | 'images'>;

const builtIn = new Map<string, Base & Pick<DuelApp, 'lostData'>>([
  ['shop', { namespace: 'shop', app: shopWithBackground }],
  ['payments', { namespace: 'prod', app: payments }],
  ['guestbook', { namespace: 'guestbook', app: guestbook, lostData: lostEntries }],
  ['bookshop', { namespace: 'bookshop', app: (params) => bookshop(params), lostData: lostOrders }],
]);

/** A repository would hold the answer to every break. And the breakers may break any path, so none counts as healthy. */
function healthyScenario(name: string, { namespace, app, images }: Base): Scenario {
  return {
    id: `duel-${name}`,
    title: `Duel on ${name}`,
    level: 'advanced',
    minutes: 20,
    topics: ['on-call'],
    namespace,
    images,
    story: () => 'The app is healthy. Break it, for another team to fix.',
    app(params) {
      const { repository: _repository, checks, ...rest } = app(params);
      return { ...rest, checks: checks.map((each) => (each.kind === 'healthy' ? { ...each, kind: 'traffic' } : each)) };
    },
    faults: [],
  };
}

const adoptedName = ({ scenario }: AdoptedScenario): string => scenario.id.replace(/-mystery$/, '');

/** An adopted app takes the place of a built-in one that has its name. */
export function findDuelApp(typed: string, own: (AdoptedScenario & { folder: string })[]): DuelApp {
  const name = typed.trim().toLowerCase();
  const adopted = own.filter(({ draw }) => draw);
  const mystery = adopted.find((each) => adoptedName(each) === name);
  if (mystery) {
    const kept = own.filter(({ folder, draw }) => folder === mystery.folder && !draw);
    const menu = () =>
      kept
        .flatMap(({ scenario: { id, faults } }) => faults.map((make) => ({ id: id.slice(name.length + 1), make })))
        .sort((a, b) => a.id.localeCompare(b.id));
    return { name, folder: mystery.folder, scenario: healthyScenario(name, mystery.scenario), menu };
  }
  const base = builtIn.get(name);
  if (!base)
    throw new UsageProblem(
      `There is no app "${typed}" for a duel. The apps are ${[...builtIn.keys(), ...adopted.map(adoptedName)].join(', ')}.`,
      'For an app that you have adopted, add `--scenarios DIR`.',
    );
  const scenario = healthyScenario(name, base);
  return { name, scenario, lostData: base.lostData, menu: (params) => portableMenu(scenario.app(params), params) };
}
