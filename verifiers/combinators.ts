import { fail, pass, type Scene, type Verifier } from '../src/kit/index.ts';

/** Makes a check stand for a path that worked during the outage, and must go on working. */
export function stillWorks(id: string, title: string, verifier: Verifier): Verifier {
  return { ...verifier, id, title, kind: 'healthy' };
}

/** A house rule. `objection` says how it is broken, or returns nothing. Guards are judged only once traffic flows. */
export function guard(
  id: string,
  title: string,
  objection: (scene: Scene) => Promise<string | false | undefined>,
): Verifier {
  return {
    id,
    title,
    kind: 'guard',
    async observe(scene) {
      const found = await objection(scene);
      return found ? fail(found) : pass('No objection.');
    },
  };
}
