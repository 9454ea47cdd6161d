import type { DrillContext, Verifier } from '../../src/api/app.ts';
import type { Fault } from '../../src/api/fault.ts';
import { describeSymptom, isFailure } from '../../src/api/observation.ts';
import { guard } from '../combinators.ts';

/** No fault's `present` is true. Where there are several faults, it names those that remain by their symptoms. */
export function causeRepaired(faults: Fault[], checks: Verifier[] = []): Verifier {
  const objection = async (context: DrillContext) => {
    const present = await Promise.all(faults.map((fault) => fault.present(context)));
    const remaining = faults.filter((_fault, index) => present[index]);
    if (remaining.length === 0) return undefined;
    if (faults.length === 1) return 'Traffic flows for now, but the cause is still there.';
    const symptoms = remaining.map((fault) => symptomOf(fault, checks)).join('; ');
    return remaining.length === 1
      ? `Traffic flows for now, but the cause of this symptom is still there: ${symptoms}.`
      : `Traffic flows for now, but the causes of these symptoms are still there: ${symptoms}.`;
  };
  return guard('cause', 'The cause is fixed, not worked around', objection, { mitigation: true });
}

function symptomOf({ symptom, symptoms, checks: own = [] }: Fault, checks: Verifier[]): string {
  if (symptom) return symptom;
  const failed = [...checks, ...own].find(({ id }) => isFailure(symptoms[id]));
  return `the check "${failed?.title}" failed${describeSymptom(symptoms[failed?.id ?? ''])}`;
}
