import { useState } from 'preact/hooks';
import { clock } from '../../../util/text.ts';
import type { Control } from '../../web/controls.ts';
import type { FacilitatorView } from '../../web/views.ts';
import { Header, Strip, Traffic, Trouble } from '../components.tsx';
import { useLive } from '../use-server.ts';
import { AnswerSheet, Links } from './links.tsx';

/** With a question, it is done only if the facilitator agrees. */
export type Act = (control: Control, question?: string) => Promise<FacilitatorView['links'] | undefined>;
export type Part = { view: FacilitatorView; act: Act };

export function Facilitator() {
  const { view, trouble, post } = useLive<FacilitatorView>();
  if (!view) return <Trouble text={trouble} />;
  const act: Act = async (control, question) => (question && !confirm(question) ? undefined : post('control', control));
  return (
    <>
      <Header view={view} who="Facilitator" />
      <Trouble text={trouble} />
      <main>
        <Controls view={view} act={act} />
        <div class="cards">
          {view.teams.map(({ name }, index) => (
            <Card key={name} view={view} act={act} index={index} />
          ))}
        </div>
        <Messages view={view} act={act} />
        <Links view={view} act={act} />
        <AnswerSheet view={view} />
      </main>
    </>
  );
}

function Controls({ view, act }: Part) {
  const { phase, teams } = view;
  const waiting = teams.filter(({ readiness }) => readiness !== 'ready').length;
  const isOver = phase === 'ended' || phase === 'finished';
  const isLast = view.round === view.rounds;
  const start = () =>
    act(
      { action: 'start' },
      phase === 'ready' && waiting > 0
        ? `${waiting} of ${teams.length} teams are not ready. Start without them?`
        : undefined,
    );
  const removal = 'Finish the event, and remove its clusters? The results are kept.';
  return (
    <div class="row">
      {!isOver && (
        <>
          <button type="button" class="main" onClick={phase === 'running' ? () => act({ action: 'pause' }) : start}>
            {phase === 'running' ? 'Pause' : phase === 'ready' ? 'Start the round' : 'Resume'}
          </button>
          <button type="button" onClick={() => act({ action: 'extend', minutes: 5 })}>
            Add 5 minutes
          </button>
          <button
            type="button"
            onClick={() => act({ action: 'end' }, 'End the round, and show every team the answer?')}
          >
            End the round
          </button>
        </>
      )}
      {phase === 'ended' && !isLast && (
        <button type="button" class="main" onClick={() => act({ action: 'next' })}>
          Move on to round {view.round + 1}
        </button>
      )}
      {phase === 'ended' && (
        <button type="button" class={isLast ? 'main' : ''} onClick={() => act({ action: 'finish' }, removal)}>
          Finish the event
        </button>
      )}
      <span class="soft grow">{view.scenario}</span>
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

function Card({ view, act, index }: Part & { index: number }) {
  const team = view.teams[index] as FacilitatorView['teams'][number];
  const { name, layer, lastChange, readiness, solvedAt } = team;
  const inRound = view.phase === 'running' || view.phase === 'paused';
  const unready =
    view.phase !== 'finished' &&
    { preparing: 'Being set up…', failed: `Not running. ${team.problem ?? ''}`, ready: '' }[readiness];
  const where =
    solvedAt !== null
      ? `Solved at ${clock(solvedAt)}`
      : layer
        ? `${layer.number} of ${layer.of}: ${layer.fault}`
        : 'No cause is left';
  return (
    <section class="card" aria-label={name}>
      <div class="row">
        <h2 class="grow">
          <bdi>{name}</bdi>
        </h2>
        <Traffic light={team.light} />
      </div>
      <Strip team={team} view={view} />
      <dl>
        <dt>Layer</dt>
        <dd>{unready || where}</dd>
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
          {team.points} this round, {team.total} in all
        </dd>
        <dt>Diagnosis</dt>
        <dd class="typed">{team.diagnosis || 'none'}</dd>
      </dl>
      <div class="row">
        {inRound && (
          <button type="button" onClick={() => act({ action: 'hint', team: index })}>
            Give a free hint
          </button>
        )}
        {(inRound || view.phase === 'ready') && (
          <button
            type="button"
            onClick={() => act({ action: 'reset', team: index }, `Undo all that ${name} has changed?`)}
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
              <button key={id} type="button" onClick={() => act({ action: 'fault', team: index, fault: id })}>
                {title}
              </button>
            ))}
          </div>
        </details>
      )}
    </section>
  );
}

function Messages({ view, act }: Part) {
  const [text, setText] = useState('');
  const [to, setTo] = useState('');
  const send = async (event: Event) => {
    event.preventDefault();
    if (await act({ action: 'message', text, team: to ? Number(to) : undefined })) setText('');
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
