import type { Fault, Verifier } from '../../src/api/index.ts';
import { guard } from '../combinators.ts';

export function causeRepaired(faults: Fault[]): Verifier {
  return guard('cause', 'The cause is repaired, not built around', async (context) => {
    const present = await Promise.all(faults.map((fault) => fault.present(context)));
    return present.includes(true) && 'Traffic flows for now, but what broke it is still in place.';
  });
}
