import { useEffect, useState } from 'preact/hooks';
import { shownChecks } from '../../../drill/store/verdict.ts';
import { clock } from '../../../util/text.ts';
import type { HintOffer } from '../../team/actions.ts';
import type { TeamView } from '../../web/views.ts';
import { Button } from '../button.tsx';
import { ErrorBanner, Header, hasEnded, Prose, TrafficBadge } from '../components.tsx';
import { useServer } from '../use-server.ts';
import { drafts } from './drafts.ts';
import { Breaking, DuelTask } from './duel.tsx';
import type { SectionProps } from './props.ts';
import { useSharedText } from './shared-text.tsx';
import { Terminals } from './terminal.tsx';

const situationOf = ({ round, phase, duel, readiness }: TeamView) => [round, phase, duel?.stage, readiness];

const notices = {
  preparing: 'Your drill is being set up.',
  failed: 'Your drill is not running. Your facilitator can reset it.',
  ready: '',
};

export function TeamPage() {
  const { view, error, request } = useServer(situationOf);
  useEffect(() => drafts.start(), []);
  const isBreaking = view?.duel?.stage === 'break' && !view.team.duel?.isHandedIn && !hasEnded(view.phase);
  useEffect(() => void (view && !isBreaking && drafts.drop('break/text')), [Boolean(view), isBreaking]);
  if (!view) return <ErrorBanner text={error} />;
  const { team, briefing, messages, debriefs, phase } = view;
  const isOver = hasEnded(phase);
  const stage = view.duel?.stage ?? 'fix';
  const hasTask = isOver || team.duel?.hasTask !== false;
  const [story, rules] = (briefing ?? '').split(/\n\nHouse rules(?=\n- )/);
  return (
    <>
      <Header view={view} who={team.name}>
        <p class="score">
          <TrafficBadge status={team.light} /> <strong>{team.total} points</strong>
        </p>
      </Header>
      <ErrorBanner text={error || (isOver || !hasTask ? '' : notices[view.readiness])} />
      <main>
        <div class="panel" tabIndex={-1} key={`${view.round} ${stage}`}>
          <div role="log" aria-label="Messages from the facilitator">
            {messages.map((text, index) => (
              <p key={index} class="message">
                <strong>Facilitator:</strong> {text}
              </p>
            ))}
          </div>
          {debriefs.length > 0 && (
            <p class="row">
              {debriefs.map((round) => (
                <a key={round} href={`debrief/${round}`} target="_blank" rel="noreferrer">
                  Debrief of round {round}
                </a>
              ))}
            </p>
          )}
          {view.duel && <DuelTask view={view} />}
          <details open hidden={!hasTask}>
            <summary>
              <h2>Briefing</h2>
            </summary>
            <Prose text={story || 'The briefing appears here when the facilitator starts the round.'} />
          </details>
          {rules && stage !== 'break' && (
            <details>
              <summary>
                <h2>House rules and points</h2>
              </summary>
              <Prose text={rules} />
              <Prose text={view.pointRules} />
            </details>
          )}
          {isBreaking && <Breaking view={view} request={request} />}
          {stage !== 'break' && hasTask && <Verify view={view} request={request} />}
          {(stage === 'fix' || (isOver && stage !== 'break')) && <Hints view={view} request={request} />}
          {stage !== 'break' && <Diagnosis view={view} request={request} />}
          {briefing && view.hasAccess && (
            <p>
              <a href="kubeconfig">Download a kubeconfig</a> to use your own tools. It works until this{' '}
              {view.duel ? 'stage' : 'round'} ends.
            </p>
          )}
        </div>
        <Terminals view={view} request={request} />
      </main>
    </>
  );
}

const marks = { pass: '✓ pass', fail: '✗ fail', unknown: '? unknown' };
const verdicts = {
  solved: '✓ Solved: real traffic gets through, and the fix will last.',
  workaround: '△ Workaround: the drill is not solved yet.',
  broken: '✗ Broken: keep looking.',
  unknown: '? The drill could not be checked. This does not mean that your fix is wrong.',
};

function Verify({ view: { verdict, verifying, disruption, phase, team, scoreParts, duel }, request }: SectionProps) {
  return (
    <section>
      <div class="row">
        <h2>Verify</h2>
        <Button isMain disabled={phase !== 'running'} onClick={() => request('verify', {})}>
          {verifying ? 'Verifying…' : 'Verify the fix'}
        </Button>
        <span class="muted">Verifying costs no points.</span>
      </div>
      {disruption && <p role="status">{disruption}</p>}
      <p role="status">
        <strong class={verdict?.status}>{verdict && verdicts[verdict.status]}</strong>
        {team.solvedAt !== null && ` ${team.points} points, at ${clock(team.solvedAt)}.`}
      </p>
      {verdict?.status === 'workaround' && <p>{verdict.conclusion}</p>}
      {(scoreParts[0]?.points ?? 0) > 0 && (duel?.stage !== 'prove' || phase === 'ended') && (
        <ul class="muted">
          {scoreParts.map(({ reason, points, why }) => (
            <li key={reason}>
              {points > 0 ? `+${points}` : `−${-points}`}: {why}
            </li>
          ))}
        </ul>
      )}
      <ul class="checks">
        {shownChecks(verdict ?? { checks: [] }).map(({ id, kind, title, status, evidence }) => (
          <li key={id}>
            <span class={status}>{marks[status]}</span>
            <span>
              {title} {(kind !== 'guard' || status !== 'pass') && <small class="muted">{evidence}</small>}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Hints({ view: { hints, hintCosts, phase }, request }: SectionProps) {
  const [offer, setOffer] = useState<HintOffer>();
  const openOffer = offer?.text === undefined && offer?.taken === hints.length ? offer : undefined;
  const ask = async () => {
    const answer = await request<HintOffer>('hint', { agreed: openOffer?.cost, taken: openOffer?.taken });
    setOffer(openOffer && answer?.text ? undefined : answer);
  };
  return (
    <section>
      <h2>Hints</h2>
      <div role="log">
        {hints.map(({ stage, text, cost }) => (
          <article key={text} class="hint">
            <h3>
              Hint {stage} of 4 <small class="muted">({cost ? `${cost} points` : 'free'})</small>
            </h3>
            <Prose text={text} />
          </article>
        ))}
      </div>
      <div class="row">
        <Button disabled={phase !== 'running'} onClick={ask}>
          {openOffer ? `Buy hint ${openOffer.stage} for ${openOffer.cost} points` : 'Ask for a hint…'}
        </Button>
        {openOffer && <Button onClick={() => setOffer(undefined)}>Not now</Button>}
      </div>
      <p class="muted" role="status">
        {offer?.text
          ? offer.stage
            ? 'You have all the hints for the current fault.'
            : offer.text
          : `Each fault has four hints, which cost ${hintCosts.join(', ')} points.`}
      </p>
    </section>
  );
}

function Diagnosis({ view: { diagnosis, diagnosisEdits, phase, round } }: SectionProps) {
  const { textarea, draft } = useSharedText({
    ...{ id: 'diagnosis', route: 'diagnosis', fields: { round }, edits: diagnosisEdits, rows: 3 },
    readOnly: hasEnded(phase),
    placeholder: 'What is wrong, and how do you know? Teammates can write here at the same time.',
  });
  const unsaved = draft?.error ? `Not saved yet. ${draft.error}` : 'Saving…';
  return (
    <section>
      <h2>
        <label for="diagnosis">Your diagnosis</label>
      </h2>
      {textarea}
      <div class="row">
        <Button onClick={() => drafts.saveAll()}>Save</Button>
        <span class="muted" role="status">
          {draft ? unsaved : diagnosis && 'Saved. Your team and the facilitator can read it.'}
        </span>
      </div>
    </section>
  );
}
