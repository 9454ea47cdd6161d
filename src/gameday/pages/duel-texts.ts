// What the scoreboard and the facilitator's page say only in a duel.
import type { FacilitatorView } from '../web/views.ts';

type Row = FacilitatorView['teams'][number];

export const stageLabels = { break: 'Break', fix: 'Fix', prove: 'Prove it' };

/** The label of the button that ends a stage which has another after it, and the question that it asks. */
export function stageEnding({ duel, teams }: FacilitatorView): [string, string] | undefined {
  if (duel?.nextStage === 'prove')
    return ['End the fixing', 'End the fixing? The breakers of each unsolved break must then mend it.'];
  if (duel?.nextStage !== 'fix') return undefined;
  const missing = teams.filter((team) => !team.duel?.isHandedIn).map(({ name }) => name);
  const drawn = missing.length > 0 ? ` A fault is drawn in place of the break of: ${missing.join(', ')}.` : '';
  return ['Rotate the clusters', `End the breaking, and give each cluster to its fixers?${drawn}`];
}

/** What a team that has not solved its stage is doing. */
export function taskInDuel({ duel }: Row, view: FacilitatorView): string | undefined {
  if (!duel || !view.duel) return undefined;
  const texts = {
    break: duel.isHandedIn ? 'Handed in' : `Breaking it for ${duel.fixers}`,
    fix: `Fixing the break of ${duel.breakers}`,
    prove: 'Mending its own break',
  };
  return ['ended', 'finished'].includes(view.phase) ? 'Not solved' : texts[view.duel.stage];
}

export function resetInDuel({ name }: Row, { duel }: FacilitatorView): string | undefined {
  if (!duel) return undefined;
  return duel.stage === 'break'
    ? `Give ${name} the healthy app again? Its break is undone, also if it has been handed in.`
    : `Undo the changes that ${name} made to objects? Changes on the node stay.`;
}
