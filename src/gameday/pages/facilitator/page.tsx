import { useState } from 'preact/hooks';
import type { FacilitatorView } from '../../web/views.ts';
import { useOnce } from '../button.tsx';
import { ErrorBanner, Header } from '../components.tsx';
import { useServer } from '../use-server.ts';
import { AnswerSheet } from './answer-sheet.tsx';
import { Controls } from './controls.tsx';
import { Links } from './links.tsx';
import type { SectionProps, SendControl } from './props.ts';
import { TeamCard } from './team-card.tsx';

const situationOf = ({ round, phase, duel, teams }: FacilitatorView) => [
  round,
  phase,
  duel?.stage,
  teams.map(({ readiness }) => readiness),
];

export function FacilitatorPage() {
  const { view, error, request } = useServer(situationOf);
  if (!view) return <ErrorBanner text={error} />;
  const sendControl: SendControl = async (control, question) =>
    question && !confirm(question) ? undefined : request('control', control);
  const props = { view, sendControl, request };
  return (
    <>
      <Header view={view} who="Facilitator" />
      {view.warning && view.phase !== 'finished' && <p class="error danger">{view.warning}</p>}
      <ErrorBanner text={error} />
      <main>
        <Controls {...props} />
        <div class="cards">
          {view.teams.map(({ name }, index) => (
            <TeamCard key={name} {...props} index={index} />
          ))}
        </div>
        <Messages {...props} />
        <Links {...props} />
        <AnswerSheet view={view} />
      </main>
    </>
  );
}

function Messages({ view, sendControl }: SectionProps) {
  const [text, setText] = useState('');
  const [to, setTo] = useState('');
  const [once] = useOnce();
  const send = (event: Event) => {
    event.preventDefault();
    once(
      async () => (await sendControl({ action: 'message', text, team: to ? Number(to) : undefined })) && setText(''),
    );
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
          maxLength={1000}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button type="submit" disabled={!text.trim()}>
          Send
        </button>
      </form>
      {view.messages.map((message, index) => (
        <p key={index} class="message">
          <strong>To {view.teams[message.team ?? -1]?.name ?? 'all'}:</strong> {message.text}
        </p>
      ))}
    </section>
  );
}
