// Wraps every function of a user's scenario, so that a mistake in it is reported as the scenario's, whenever it happens.
import { z } from 'zod';
import { type App, appSchema, type Verifier } from '../../api/app.ts';
import { type Fault, faultSchema } from '../../api/fault.ts';
import { type Background, backgroundSchema, type InnocentCommit, type Scenario } from '../../api/scenario.ts';
import { isClusterFailure } from '../../drill/plan/scenario-error.ts';
import { TimeoutProblem } from '../../util/poll.ts';
import { adoptedTraits } from '../adopted/app.ts';
import { asScenarioError } from './locate.ts';
import { validate } from './validate.ts';

/** Unlike a spread, this also copies the getters and methods of a class. */
function propertiesOf<T extends object>(owner: T): T {
  const names: string[] = [];
  for (let each = owner; each && each !== Object.prototype; each = Object.getPrototypeOf(each))
    names.push(...Object.getOwnPropertyNames(each).filter((name) => name !== 'constructor'));
  return Object.fromEntries(names.map((name) => [name, owner[name as keyof T]])) as T;
}

export function wrapScenario(scenario: Scenario, file: string): Scenario {
  /** Runs the author's code, which may or may not return a promise. */
  function run<T>(field: string, work: () => T): T {
    const blame = (error: unknown): never => {
      // A wait can also run out because the machine is slow, unless the author's code threw while it waited.
      const thrown = error instanceof TimeoutProblem && error.cause instanceof Error ? error.cause : error;
      throw thrown instanceof TimeoutProblem || isClusterFailure(thrown) ? error : asScenarioError(thrown, file, field);
    };
    try {
      const result = work();
      return result instanceof Promise ? (result.catch(blame) as T) : result;
    } catch (error) {
      return blame(error);
    }
  }

  /** A copy of `owner` whose functions go through `run`. They still get `owner` as `this`. */
  function wrap<T extends object>(owner: T, field: string): T {
    const fields = Object.entries(propertiesOf(owner)).map(([name, value]) => [
      name,
      typeof value === 'function'
        ? (...args: unknown[]) => run(`${field}.${name}`, () => value.apply(owner, args))
        : value,
    ]);
    return Object.fromEntries(fields);
  }

  const wrapCheck = (check: Verifier) => wrap(check, `check ${check.id}`);

  /** Runs the author's code, and validates what it returns. */
  function call<T>(field: string, schema: Parameters<typeof validate>[0], work: () => T): T {
    const value = run(field, work);
    validate(schema, value, file, field);
    return value;
  }

  return {
    ...propertiesOf(scenario),
    addable: scenario.addable && wrap(scenario.addable, 'addable'),
    story: (params) => call('story', z.string('must return text'), () => scenario.story(params)),
    app(params): App {
      const app = call('app', appSchema, () => scenario.app(params));
      return {
        ...wrap(app, 'app'),
        ...(app.adopted && adoptedTraits),
        checks: app.checks.map(wrapCheck),
        ...(app.packaging && { packaging: wrap(app.packaging, 'app.packaging') }),
      };
    },
    background:
      scenario.background &&
      ((app, params): Background => {
        const background = call('background', backgroundSchema, () => scenario.background?.(app, params) ?? {});
        const wrapCommits = (commits?: InnocentCommit[]) =>
          commits?.map((commit) => wrap(commit, `commit "${commit.subject}"`));
        return {
          ...wrap(background, 'background'),
          commitsBefore: wrapCommits(background.commitsBefore),
          commitsAfter: wrapCommits(background.commitsAfter),
        };
      }),
    faults: scenario.faults.map((make, index) => (app, params): Fault => {
      const field = `faults[${index}]`;
      const fault = call(field, faultSchema, () => make(app, params));
      return {
        ...wrap(fault, field),
        checks: fault.checks?.map(wrapCheck),
        waits: fault.waits?.map((wait) => ({
          ...wrap(wait, `${field}.waits`),
          gate: wait.gate && wrapCheck(wait.gate),
        })),
      };
    }),
  };
}
