import type { Verifier } from '../src/api/app.ts';
import { fail, pass } from '../src/api/observation.ts';
import { failureOf } from '../src/traffic/expected.ts';
import { visitsIn } from '../src/workload/sample-program.ts';
import { toNodePort } from './node-port.ts';
import { describeFailure } from './replies.ts';

/** The sample program's `page` role still shows `oldEntry`, and its count of visits rises from `earlierVisits` or more. Its id is `visits`. */
export function visitCounter(app: string, oldEntry: string, earlierVisits = 0): Verifier {
  return {
    id: 'visits',
    title: 'The page keeps its entries and counts visits',
    kind: 'traffic',
    async observe(context) {
      const request = await toNodePort(context);
      const pages = [...(await context.send([request])), ...(await context.send([request]))];
      const problem = pages.map((page) => failureOf(page, { app })).find(Boolean);
      if (problem) return fail(`The page does not load: ${describeFailure(problem, { app })}.`, problem);
      if (!pages.every(({ body }) => body?.includes(oldEntry)))
        return fail('The page loads, but its entries are gone.', 'lost data');
      const [first = 0, second = 0] = pages.map(visitsIn);
      if (first < earlierVisits) return fail(`The page loads, but Visits has gone back to ${first}.`, 'lost data');
      return second > first
        ? pass(`Visits went from ${first} to ${second}.`)
        : fail(`The page loads, but Visits stays at ${first}.`, 'lost data');
    },
  };
}
