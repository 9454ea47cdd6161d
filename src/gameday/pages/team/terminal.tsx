import { useEffect, useRef, useState } from 'preact/hooks';
import { Button } from '../button.tsx';
import { phaseLabel } from '../components.tsx';
import { connect } from './connect.ts';
import type { SectionProps } from './props.ts';

const watchPrefix = 'watch-';

/** Shell 1 is shared by the team. The selected shell is kept in the URL, so that it stays selected after a reload. */
export function Terminals({ view, request }: SectionProps) {
  const [chosen, setChosen] = useState(location.hash.slice(1));
  const choose = (next: string) => {
    history.replaceState(null, '', `#${next}`);
    setChosen(next);
  };
  const watched = view.ownBreak?.watched;
  const hasTask = view.team.duel?.hasTask !== false;
  const viewers = (shell: string) => view.shells.find((each) => each.id === shell)?.viewers;
  const own = [...new Set([...view.shells.map(({ id }) => id), chosen])].filter((id) => /^[2-6]$/.test(id)).sort();
  const theirs = [...new Set(['1', ...(watched?.shells ?? []).map(({ id }) => id)])].map((id) => watchPrefix + id);
  const tabs = [...(hasTask ? ['1', ...own, ...view.nodes] : []), ...(watched ? theirs : [])];
  const id = tabs.includes(chosen) ? chosen : (tabs[0] ?? '1');
  const isWatching = id.startsWith(watchPrefix);

  const labels: Record<string, string> = { 1: 'Shared', node: view.nodes.length > 1 ? 'Node control-plane' : 'Node' };
  const label = (shell: string): string =>
    shell.startsWith(watchPrefix)
      ? `Watch ${watched?.name}: ${label(shell.slice(watchPrefix.length))}`
      : (labels[shell] ?? `${view.nodes.includes(shell) ? 'Node' : 'Shell'} ${shell}`);
  const openOwn = async () => {
    const answer = await request<{ id: string }>('shell', {});
    if (answer) choose(answer.id);
  };
  const isOpen = isWatching ? view.phase === 'running' : view.hasAccess;
  const whyClosed = ['running', 'ended'].includes(view.phase)
    ? 'Your team has no cluster at the moment.'
    : `${phaseLabel(view)}. The terminal is open while the round runs.`;
  return (
    <section class="terminals" aria-label="Terminal">
      <nav aria-label="Shells">
        {tabs.map((shell) => (
          <button
            key={shell}
            type="button"
            aria-pressed={shell === id}
            onClick={({ detail }) => detail < 2 && choose(shell)}
          >
            {label(shell)}
            {(viewers(shell) ?? 0) > 1 && ` (${viewers(shell)} here)`}
          </button>
        ))}
        {hasTask && own.length < 5 && <Button onClick={openOwn}>+ My own</Button>}
        <span class="muted">{isWatching ? 'You can only watch' : 'F6 leaves the terminal'}</span>
      </nav>
      {isOpen ? (
        <Screen
          key={`${id} ${view.round} ${view.duel?.stage}`}
          id={id.replace(watchPrefix, '')}
          isWatching={isWatching}
        />
      ) : (
        <p class="screen closed">{whyClosed}</p>
      )}
    </section>
  );
}

function Screen({ id, isWatching }: { id: string; isWatching: boolean }) {
  const element = useRef<HTMLDivElement>(null);
  const [status, setStatus] = useState('');
  useEffect(() => connect(element.current as HTMLElement, id, isWatching, setStatus), [id, isWatching]);
  return (
    <div class={isWatching ? 'screen watched' : 'screen'}>
      <div ref={element} />
      <p role="status" class={status ? 'error' : 'no-error'}>
        {status}
      </p>
    </div>
  );
}
