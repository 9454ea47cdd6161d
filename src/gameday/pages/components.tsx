import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { clock } from '../../util/text.ts';
import type { ScoreboardView } from '../web/views.ts';

type Round = Omit<ScoreboardView, 'teams'>;
type Line = ScoreboardView['teams'][number];

export function phaseOf({ phase, elapsed, seconds }: Round): string {
  const words = {
    ready: 'Not started',
    running: 'Running',
    paused: 'Paused',
    ended: 'Round over',
    finished: 'Event over',
  };
  return phase === 'paused' && elapsed >= seconds ? 'Time is up' : words[phase];
}

export function Header({ view, who, children }: { view: Round; who: string; children?: ComponentChildren }) {
  useEffect(() => {
    document.title = `${who} · ${view.name}`;
  }, [who, view.name]);
  return (
    <header>
      <div class="titles">
        <p class="soft">
          <bdi>{view.name}</bdi> · <bdi>{who}</bdi> · round {view.round} of {view.rounds}
        </p>
        <h1>{view.title ?? 'The round is about to begin'}</h1>
      </div>
      {children}
      <div class="clock">
        <span role="status">{phaseOf(view)}</span>
        <strong role="timer" aria-label="Time left">
          {clock(Math.ceil(view.seconds - view.elapsed))}
        </strong>
      </div>
    </header>
  );
}

export const Trouble = ({ text }: { text: string }) => (
  <p role="alert" class={text ? 'trouble' : 'unseen'}>
    {text}
  </p>
);

const lights = { up: '✓ Traffic flows', down: '✗ Down', unknown: '? Not known' };

export const Traffic = ({ light }: Pick<Line, 'light'>) => <span class={`light ${light}`}>{lights[light]}</span>;

/** The round from left to right: hatched while the app is down, solid while traffic flows. */
export function Strip({ team, view }: { team: Line; view: Round }) {
  const spans = team.strip.map(([from, light], index) => ({
    from,
    light,
    to: team.strip[index + 1]?.[0] ?? view.elapsed,
  }));
  const down = spans.reduce((sum, { from, to, light }) => sum + (light === 'down' ? to - from : 0), 0);
  const share = (seconds: number) => `${(100 * Math.max(seconds, 0)) / view.seconds}%`;
  return (
    <div class="strip" role="img" aria-label={`Down for ${clock(Math.max(down, 0))} so far`}>
      {spans.map(({ from, to, light }) => (
        <span key={from} class={light} style={{ left: share(from), width: share(to - from) }} />
      ))}
    </div>
  );
}

/** Paragraphs, lists, `code`, and indented commands. All of it is put on the page as text. */
export function Prose({ text }: { text: string }) {
  const inline = (line: string) =>
    line.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part));
  const draw = (block: string) => {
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
  return <>{text.split('\n\n').map(draw)}</>;
}
