import type { Fault, Verifier } from '../../src/kit/index.ts';
import { guard } from '../combinators.ts';

export function causeRepaired(faults: Fault[]): Verifier {
  return guard('cause', 'The cause is repaired, not built around', async (scene) => {
    const present = await Promise.all(faults.map((fault) => fault.present(scene)));
    return present.includes(true) && 'Traffic flows for now, but what broke it is still in place.';
  });
}
