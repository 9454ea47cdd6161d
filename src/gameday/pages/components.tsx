import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { clock } from '../../util/text.ts';
import type { TrafficStatus } from '../event/state.ts';
import type { ScoreboardView } from '../web/views.ts';
import { stageLabels } from './duel-texts.ts';

type Round = Omit<ScoreboardView, 'teams'>;
type TeamRow = ScoreboardView['teams'][number];

export function phaseLabel({ phase, elapsed, seconds }: Round): string {
  const labels = {
    ready: 'Not started',
    running: 'Running',
    paused: 'Paused',
    ended: 'Round over',
    finished: 'Event over',
  };
  return phase === 'paused' && elapsed >= seconds ? 'Time is up' : labels[phase];
}

export const hasEnded = (phase: Round['phase']): boolean => phase === 'ended' || phase === 'finished';

export function Header({ view, who, children }: { view: Round; who: string; children?: ComponentChildren }) {
  useEffect(() => {
    document.title = `${who} · ${view.name}`;
  }, [who, view.name]);
  const isFinished = view.phase === 'finished';
  const stage = view.duel && view.phase !== 'ended' ? ` · ${stageLabels[view.duel.stage]}` : '';
  return (
    <header>
      <div class="titles">
        <p class="muted">
          <bdi>{view.name}</bdi> · <bdi>{who}</bdi>
          {!isFinished && ` · round ${view.round} of ${view.rounds}`}
        </p>
        <h1>{isFinished ? 'Final results' : (view.title ?? 'The round is about to begin') + stage}</h1>
      </div>
      {children}
      <div class="clock">
        <span role="status">{phaseLabel(view)}</span>
        {!hasEnded(view.phase) && (
          <strong role="timer" aria-label="Time left">
            {clock(Math.ceil(view.seconds - view.elapsed))}
          </strong>
        )}
      </div>
    </header>
  );
}

export const ErrorBanner = ({ text }: { text: string }) => (
  <p role="alert" class={text ? 'error' : 'no-error'}>
    {text}
  </p>
);

const trafficLabels = { up: '✓ Traffic flows', down: '✗ Down', unknown: '? Unknown' };

export const TrafficBadge = ({ status }: { status: TrafficStatus }) => (
  <span class={`traffic ${status}`}>{trafficLabels[status]}</span>
);

/** A timeline of the round. It is hatched where the app was down, and solid where traffic flowed. */
export function TrafficHistory({ team, view }: { team: TeamRow; view: Round }) {
  const spans = team.strip.map(([from, status], index) => ({
    from,
    status,
    to: team.strip[index + 1]?.[0] ?? view.elapsed,
  }));
  const down = spans.reduce((sum, { from, to, status }) => sum + (status === 'down' ? to - from : 0), 0);
  const percentOf = (seconds: number) => `${(100 * Math.max(seconds, 0)) / view.seconds}%`;
  return (
    <div class="traffic-history" role="img" aria-label={`Down for ${clock(Math.max(down, 0))} so far`}>
      {spans.map(({ from, to, status }) => (
        <span key={from} class={status} style={{ left: percentOf(from), width: percentOf(to - from) }} />
      ))}
    </div>
  );
}

/** Renders paragraphs, lists, `code` and indented commands. The text is never parsed as HTML. */
export function Prose({ text }: { text: string }) {
  const inline = (line: string) =>
    line.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part));
  const renderBlock = (block: string) => {
    if (block.startsWith('    ')) return <pre>{block.replace(/^ {4}/gm, '')}</pre>;
    const [lead = '', ...items] = block.split('\n- ');
    return (
      <>
        {lead && <p>{inline(lead)}</p>}
        {items.length > 0 && (
          <ul>
            {items.map((item) => (
              <li key={item}>{inline(item)}</li>
            ))}
          </ul>
        )}
      </>
    );
  };
  return <>{text.split('\n\n').map(renderBlock)}</>;
}
