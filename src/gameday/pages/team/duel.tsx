import { useState } from 'preact/hooks';
import type { BreakTexts } from '../../event/state.ts';
import type { TeamView } from '../../web/views.ts';
import { Button } from '../button.tsx';
import { hasEnded, Prose } from '../components.tsx';
import { fetchJson } from '../use-server.ts';
import { drafts } from './drafts.ts';
import type { SectionProps } from './props.ts';
import { useSharedText } from './shared-text.tsx';

function taskOf({ duel, team, ownBreak, phase }: TeamView): string {
  const { fixers, breakers, isHandedIn, hasTask, score } = team.duel ?? {};
  if (hasEnded(phase)) return `Your break earned ${score?.points ?? 0} points. ${score?.why ?? ''}`;
  if (duel?.stage === 'break')
    return isHandedIn
      ? `Your break is handed in. ${fixers} will get this cluster, and you will get that of ${breakers}.`
      : `Break this app, so that real traffic fails. ${fixers} must then fix it. Use the terminal or the menu. Leave the app's data and faultdrill's probe alone, and do not lock the fixers out.`;
  const drawn = ownBreak?.whyDrawn
    ? `${ownBreak.whyDrawn} So ${fixers} got a drawn fault.`
    : `${fixers} has your break.`;
  if (duel?.stage === 'fix') return `Fix what ${breakers} broke. ${drawn} You can watch their terminal.`;
  return hasTask
    ? `${fixers} did not solve your break. Mend it yourselves, and verify. Their changes to objects have been undone.`
    : 'You have nothing to prove. Wait for the teams whose break was not solved.';
}

export function DuelTask({ view }: Pick<SectionProps, 'view'>) {
  return (
    <>
      <p class="message" role="status">
        {taskOf(view)}
      </p>
      <details open={view.duel?.stage === 'break' && view.phase === 'ready'}>
        <summary>
          <h2>How a duel is scored</h2>
        </summary>
        <Prose text={view.duel?.rules ?? ''} />
      </details>
    </>
  );
}

const labels: BreakTexts = {
  page: 'The page that the fixers get: only the symptom',
  hint1: 'Hint 1: where to look',
  hint2: 'Hint 2: what the evidence means',
  hint3: 'Hint 3: why it happens',
  cause: 'The cause, for the fourth hint and the debrief',
};

function Field({ field, round, edits }: { field: keyof BreakTexts; round: number; edits?: string }) {
  const { textarea, draft } = useSharedText({
    id: field,
    route: 'break/text',
    fields: { field, round },
    edits,
    rows: 2,
  });
  return (
    <>
      <label for={field}>{labels[field]}</label>
      {textarea}
      {draft?.error && <p class="fail">Not saved. {draft.error}</p>}
    </>
  );
}

export function Breaking({ view: { ownBreak, phase, round }, request }: SectionProps) {
  const [fault, setFault] = useState('');
  const [refusal, setRefusal] = useState('');
  if (!ownBreak) return null;
  const { edits, menu, picked, activity } = ownBreak;
  // The reason for a refusal stays beside the button, because a team needs time to act on it.
  const handIn = async () => {
    setRefusal('');
    await drafts.saveAll();
    await fetchJson('break/hand-in', {}).catch((error: Error) => setRefusal(error.message));
  };
  return (
    <>
      <section>
        <h2>Take a fault from the menu</h2>
        <div class="row">
          <select aria-label="Fault" value={fault} onChange={(event) => setFault(event.currentTarget.value)}>
            <option value="">Choose a fault…</option>
            {menu.map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
          <Button
            disabled={!fault || phase !== 'running' || activity !== null}
            onClick={() => drafts.saveAll().then(() => request('break/fault', { fault }))}
          >
            {activity === 'picking' ? 'Applying…' : 'Apply it'}
          </Button>
        </div>
        <p class="muted">
          {picked.length > 0
            ? `Applied: ${picked.join(', ')}.`
            : 'It also fills in the texts that you have left empty.'}
        </p>
      </section>
      <section>
        <h2>Hand in your break</h2>
        {(Object.keys(labels) as (keyof BreakTexts)[]).map((field) => (
          <Field key={field} field={field} round={round} edits={edits[field]} />
        ))}
        <div class="row">
          <Button isMain disabled={phase === 'ready' || activity !== null} onClick={handIn}>
            {activity === 'handing-in' ? 'Checking…' : 'Hand in'}
          </Button>
          <span class="muted">After that, your terminals close.</span>
        </div>
        <p role="status" class="fail">
          {refusal}
        </p>
      </section>
    </>
  );
}
