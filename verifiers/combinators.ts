import { type DrillContext, fail, pass, type Verifier } from '../src/api/index.ts';

/** Makes a check stand for a path that worked during the outage, and must go on working. */
export function stillWorks(id: string, title: string, verifier: Verifier): Verifier {
  return { ...verifier, id, title, kind: 'healthy' };
}

/** A house rule. `objection` says how it is broken, or returns nothing. Guards are judged only once traffic flows. */
export function guard(
  id: string,
  title: string,
  objection: (context: DrillContext) => Promise<string | false | undefined>,
): Verifier {
  return {
    id,
    title,
    kind: 'guard',
    async observe(context) {
      const found = await objection(context);
      return found ? fail(found) : pass('No objection.');
    },
  };
}
