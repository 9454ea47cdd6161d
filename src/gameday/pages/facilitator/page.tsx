import { useState } from 'preact/hooks';
import { clock } from '../../../util/text.ts';
import type { FacilitatorView } from '../../web/views.ts';
import { ErrorBanner, Header, TrafficBadge, TrafficHistory } from '../components.tsx';
import { useServer } from '../use-server.ts';
import { AnswerSheet } from './answer-sheet.tsx';
import { Links } from './links.tsx';
import type { SectionProps, SendControl } from './props.ts';

export function FacilitatorPage() {
  const { view, error, post } = useServer<FacilitatorView>();
  if (!view) return <ErrorBanner text={error} />;
  const sendControl: SendControl = async (control, question) =>
    question && !confirm(question) ? undefined : post('control', control);
  return (
    <>
      <Header view={view} who="Facilitator" />
      <ErrorBanner text={error} />
      <main>
        <Controls view={view} sendControl={sendControl} />
        <div class="cards">
          {view.teams.map(({ name }, index) => (
            <TeamCard key={name} view={view} sendControl={sendControl} index={index} />
          ))}
        </div>
        <Messages view={view} sendControl={sendControl} />
        <Links view={view} sendControl={sendControl} />
        <AnswerSheet view={view} />
      </main>
    </>
  );
}

function Controls({ view, sendControl }: SectionProps) {
  const { phase, teams } = view;
  const waiting = teams.filter(({ readiness }) => readiness !== 'ready').length;
  const isOver = phase === 'ended' || phase === 'finished';
  const isLast = view.round === view.rounds;
  const start = () =>
    sendControl(
      { action: 'start' },
      phase === 'ready' && waiting > 0
        ? `${waiting} of ${teams.length} teams are not ready. Start without them?`
        : undefined,
    );
  const finishQuestion = 'Finish the event, and remove its clusters? The results are kept.';
  return (
    <div class="row">
      {!isOver && (
        <>
          <button
            type="button"
            class="main"
            onClick={phase === 'running' ? () => sendControl({ action: 'pause' }) : start}
          >
            {phase === 'running' ? 'Pause' : phase === 'ready' ? 'Start the round' : 'Resume'}
          </button>
          <button type="button" onClick={() => sendControl({ action: 'extend', minutes: 5 })}>
            Add 5 minutes
          </button>
          <button
            type="button"
            onClick={() => sendControl({ action: 'end' }, 'End the round, and show every team the answer?')}
          >
            End the round
          </button>
        </>
      )}
      {phase === 'ended' && !isLast && (
        <button type="button" class="main" onClick={() => sendControl({ action: 'next' })}>
          Move on to round {view.round + 1}
        </button>
      )}
      {phase === 'ended' && (
        <button
          type="button"
          class={isLast ? 'main' : ''}
          onClick={() => sendControl({ action: 'finish' }, finishQuestion)}
        >
          Finish the event
        </button>
      )}
      <span class="muted grow">{view.scenario}</span>
      <a href={view.links.scoreboard} target="_blank" rel="noreferrer">
        Scoreboard
      </a>
      <a href="results" target="_blank" rel="noreferrer">
        Compare teams
      </a>
      <a href="results.html">Export HTML</a>
      <a href="results.csv">Export CSV</a>
    </div>
  );
}

function TeamCard({ view, sendControl, index }: SectionProps & { index: number }) {
  const team = view.teams[index] as FacilitatorView['teams'][number];
  const { name, layer, lastChange, readiness, solvedAt } = team;
  const inRound = view.phase === 'running' || view.phase === 'paused';
  const notReadyText =
    view.phase !== 'finished' &&
    { preparing: 'Being set up…', failed: `Not running. ${team.problem ?? ''}`, ready: '' }[readiness];
  const layerText =
    solvedAt !== null
      ? `Solved at ${clock(solvedAt)}`
      : layer
        ? `${layer.number} of ${layer.of}: ${layer.fault}`
        : 'No fault is left';
  return (
    <section class="card" aria-label={name}>
      <div class="row">
        <h2 class="grow">
          <bdi>{name}</bdi>
        </h2>
        <TrafficBadge status={team.light} />
      </div>
      <TrafficHistory team={team} view={view} />
      <dl>
        <dt>Layer</dt>
        <dd>{notReadyText || layerText}</dd>
        <dt>Last change</dt>
        <dd>
          {lastChange ? (
            <>
              <time>{new Date(lastChange.at).toLocaleTimeString()}</time> <code>{lastChange.text.slice(0, 160)}</code>
            </>
          ) : (
            'none'
          )}
        </dd>
        <dt>Hints</dt>
        <dd>{team.hints}</dd>
        <dt>Last verify</dt>
        <dd>{team.verdict ?? 'none'}</dd>
        <dt>Points</dt>
        <dd>
          {team.points} this round, {team.total} in total
        </dd>
        <dt>Diagnosis</dt>
        <dd class="diagnosis">{team.diagnosis || 'none'}</dd>
      </dl>
      <div class="row">
        {inRound && (
          <button type="button" onClick={() => sendControl({ action: 'hint', team: index })}>
            Give a free hint
          </button>
        )}
        {(inRound || view.phase === 'ready') && (
          <button
            type="button"
            onClick={() => sendControl({ action: 'reset', team: index }, `Undo all changes by ${name}?`)}
          >
            Reset
          </button>
        )}
        {team.debriefs.map((round) => (
          <a key={round} href={`debrief/${index}/${round}`} target="_blank" rel="noreferrer">
            Debrief {round}
          </a>
        ))}
      </div>
      {inRound && team.extras.length > 0 && (
        <details>
          <summary>Add a fault</summary>
          <div class="row">
            {team.extras.map(({ id, title }) => (
              <button key={id} type="button" onClick={() => sendControl({ action: 'fault', team: index, fault: id })}>
                {title}
              </button>
            ))}
          </div>
        </details>
      )}
    </section>
  );
}

function Messages({ view, sendControl }: SectionProps) {
  const [text, setText] = useState('');
  const [to, setTo] = useState('');
  const send = async (event: Event) => {
    event.preventDefault();
    if (await sendControl({ action: 'message', text, team: to ? Number(to) : undefined })) setText('');
  };
  return (
    <section>
      <h2>Messages</h2>
      <form class="row" onSubmit={send}>
        <select aria-label="To" value={to} onChange={(event) => setTo(event.currentTarget.value)}>
          <option value="">All teams</option>
          {view.teams.map(({ name }, index) => (
            <option key={name} value={index}>
              {name}
            </option>
          ))}
        </select>
        <input
          class="grow"
          aria-label="Message"
          required
          maxLength={1000}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button type="submit">Send</button>
      </form>
      {view.messages.map((message) => (
        <p key={message.text} class="message">
          <strong>To {view.teams[message.team ?? -1]?.name ?? 'all'}:</strong> {message.text}
        </p>
      ))}
    </section>
  );
}
