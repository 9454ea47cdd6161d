import type { DrillContext, Verifier } from '../src/api/app.ts';
import type { Observation } from '../src/api/observation.ts';
import { fail, pass } from '../src/api/observation.ts';

/** Turns a check into one for a path that works during the outage and must keep working. */
export function stillWorks(id: string, title: string, verifier: Verifier): Verifier {
  return { ...verifier, id, title, kind: 'healthy' };
}

/** An objection to something that does harm, by a guard whose other objections only mean that work is left. */
export const harm = (evidence: string): Observation => ({ ...fail(evidence), mitigation: false });

/** A house rule. `objection` returns how the rule is broken, as a sentence or a `fail` with codes, or nothing. Guards run only when traffic flows. */
export function guard(
  id: string,
  title: string,
  objection: (context: DrillContext) => Promise<string | Observation | false | undefined>,
  options: Pick<Verifier, 'mitigation'> = {},
): Verifier {
  return {
    ...options,
    id,
    title,
    kind: 'guard',
    async observe(context) {
      const found = await objection(context);
      return typeof found === 'object' ? found : found ? fail(found) : pass('No objection.');
    },
  };
}
