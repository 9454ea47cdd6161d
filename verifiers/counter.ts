import { fail, pass, type Verifier } from '../src/api/index.ts';
import { toNodePort } from './node-port.ts';
import { faultIn } from './replies.ts';

/** A write reads back: the page's count rises from visit to visit, and what it held before is still there. */
export function visitCounter(app: string, oldEntry: string): Verifier {
  return {
    id: 'visits',
    title: 'The page keeps its entries and counts visits',
    kind: 'traffic',
    async observe(context) {
      const request = await toNodePort(context);
      const pages = [...(await context.send([request])), ...(await context.send([request]))];
      const fault = pages.map((page) => faultIn(page, { app })).find(Boolean);
      if (fault) return fail(`The page does not load: ${fault}.`);
      if (!pages.every(({ body }) => body?.includes(oldEntry)))
        return fail('The page loads, but its entries are gone.');
      const [first = 0, second = 0] = pages.map(({ body }) => Number(/Visits: (\d+)/.exec(body ?? '')?.[1]));
      return second > first
        ? pass(`Visits went from ${first} to ${second}.`)
        : fail(`The page loads, but Visits stays at ${first}.`);
    },
  };
}
