import type { Verifier } from '../../src/api/app.ts';
import type { Fault } from '../../src/api/fault.ts';
import { guard } from '../combinators.ts';

/** No fault's `present` is true. */
export function causeRepaired(faults: Fault[]): Verifier {
  return guard('cause', 'The cause is fixed, not worked around', async (context) => {
    const present = await Promise.all(faults.map((fault) => fault.present(context)));
    return present.includes(true) && 'Traffic flows for now, but the cause is still there.';
  });
}
