import { useState } from 'preact/hooks';
import { clock } from '../../../util/text.ts';
import type { HintOffer } from '../../team/actions.ts';
import type { TeamView } from '../../web/views.ts';
import { ErrorBanner, Header, Prose, TrafficBadge } from '../components.tsx';
import { type Server, useServer } from '../use-server.ts';
import { Terminals } from './terminal.tsx';

type SectionProps = { view: TeamView; post: Server<TeamView>['post'] };

const notices = {
  preparing: 'Your drill is being set up.',
  failed: 'Your drill is not running. Your facilitator can reset it.',
  ready: '',
};

export function TeamPage() {
  const { view, error, post } = useServer<TeamView>();
  if (!view) return <ErrorBanner text={error} />;
  const { team, briefing, messages, debriefs, phase } = view;
  const [story, rules] = (briefing ?? '').split(/\n\nHouse rules(?=\n- )/);
  return (
    <>
      <Header view={view} who={team.name}>
        <p class="score">
          <TrafficBadge status={team.light} /> <strong>{team.total} points</strong>
        </p>
      </Header>
      <ErrorBanner text={error || (phase === 'finished' || phase === 'ended' ? '' : notices[view.readiness])} />
      <main>
        <div class="panel" tabIndex={-1} key={view.round}>
          <div role="log" aria-label="Messages from the facilitator">
            {messages.map((text) => (
              <p key={text} class="message">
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
          <details open>
            <summary>
              <h2>Briefing</h2>
            </summary>
            <Prose text={story || 'The briefing appears here when the facilitator starts the round.'} />
          </details>
          {rules && (
            <details>
              <summary>
                <h2>House rules and points</h2>
              </summary>
              <Prose text={rules} />
              <Prose text={view.pointRules} />
            </details>
          )}
          <Verify view={view} post={post} />
          <Hints view={view} post={post} />
          <Diagnosis view={view} post={post} />
          {briefing && phase !== 'finished' && (
            <p>
              <a href="kubeconfig">Download a kubeconfig</a> to use your own tools.
            </p>
          )}
        </div>
        <Terminals view={view} />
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

function Verify({ view: { verdict, verifying, disruption, phase, team, scoreParts }, post }: SectionProps) {
  return (
    <section>
      <div class="row">
        <h2>Verify</h2>
        <button type="button" class="main" disabled={phase !== 'running'} onClick={() => post('verify')}>
          {verifying ? 'Verifying…' : 'Verify the fix'}
        </button>
        <span class="muted">Verifying costs no points.</span>
      </div>
      {disruption && <p role="status">{disruption}</p>}
      <p role="status">
        <strong class={verdict?.status}>{verdict && verdicts[verdict.status]}</strong>
        {team.solvedAt !== null && ` ${team.points} points, at ${clock(team.solvedAt)}.`}
      </p>
      {verdict?.status === 'workaround' && <p>{verdict.conclusion}</p>}
      {team.points > 0 && (
        <ul class="muted">
          {scoreParts.map(({ reason, points, why }) => (
            <li key={reason}>
              {points > 0 ? `+${points}` : `−${-points}`}: {why}
            </li>
          ))}
        </ul>
      )}
      <ul class="checks">
        {verdict?.checks
          .filter(({ kind }) => kind !== 'guard' || verdict.status !== 'broken')
          .map(({ id, kind, title, status, evidence }) => (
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

function Hints({ view: { hints, hintCosts, phase }, post }: SectionProps) {
  const [offer, setOffer] = useState<HintOffer>();
  const openOffer = offer?.text === undefined && offer?.taken === hints.length ? offer : undefined;
  const ask = async () => {
    const answer = await post<HintOffer>('hint', { agreed: openOffer?.cost, taken: openOffer?.taken });
    setOffer(openOffer && answer?.text ? undefined : answer);
  };
  return (
    <section>
      <h2>Hints</h2>
      <div role="log">
        {hints.map(({ stage, text, cost }) => (
          <article key={text} class="hint">
            <h3>
              Hint {stage} of 4 <small class="muted">({cost} points)</small>
            </h3>
            <Prose text={text} />
          </article>
        ))}
      </div>
      <div class="row">
        <button type="button" disabled={phase !== 'running'} onClick={ask}>
          {openOffer ? `Buy hint ${openOffer.stage} for ${openOffer.cost} points` : 'Ask for a hint…'}
        </button>
        {openOffer && (
          <button type="button" onClick={() => setOffer(undefined)}>
            Not now
          </button>
        )}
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

function Diagnosis({ view: { diagnosis, phase }, post }: SectionProps) {
  const [draft, setDraft] = useState<string>();
  const save = async () => {
    if (draft !== undefined && (await post('diagnosis', { text: draft })))
      setDraft((now) => (now === draft ? undefined : now));
  };
  return (
    <section>
      <h2>
        <label for="diagnosis">Your diagnosis</label>
      </h2>
      <textarea
        id="diagnosis"
        rows={3}
        maxLength={5000}
        readOnly={phase === 'ended' || phase === 'finished'}
        placeholder="What is wrong, and how do you know?"
        value={draft ?? diagnosis}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onBlur={save}
      />
      <div class="row">
        <button type="button" onClick={save}>
          Save
        </button>
        <span class="muted" role="status">
          {draft === undefined ? diagnosis && 'Saved. Your team and the facilitator can read it.' : 'Not saved yet.'}
        </span>
      </div>
    </section>
  );
}
