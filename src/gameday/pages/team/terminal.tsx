import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { TeamView } from '../../web/views.ts';
import { phaseLabel } from '../components.tsx';

const ownShells = ['2', '3', '4', '5', '6'];

/** Shell 1 is shared by the team. The selected shell is kept in the URL, so that it stays selected after a reload. */
export function Terminals({ view }: { view: TeamView }) {
  const [id, setId] = useState(location.hash.slice(1) || '1');
  const choose = (next: string) => {
    history.replaceState(null, '', `#${next}`);
    setId(next);
  };
  const viewers = (shell: string) => view.shells.find((each) => each.id === shell)?.viewers;
  const open = ownShells.filter((each) => each === id || viewers(each) !== undefined);
  const free = ownShells.find((each) => !open.includes(each));
  const labels: Record<string, string> = { 1: 'Shared', node: view.nodes.length > 1 ? 'Node control-plane' : 'Node' };
  const label = (shell: string) => labels[shell] ?? `${view.nodes.includes(shell) ? 'Node' : 'Shell'} ${shell}`;
  return (
    <section class="terminals" aria-label="Terminal">
      <nav aria-label="Shells">
        {['1', ...open, ...view.nodes].map((shell) => (
          <button key={shell} type="button" aria-pressed={shell === id} onClick={() => choose(shell)}>
            {label(shell)}
            {(viewers(shell) ?? 0) > 1 && ` (${viewers(shell)} here)`}
          </button>
        ))}
        {free && (
          <button type="button" onClick={() => choose(free)}>
            + My own
          </button>
        )}
        <span class="muted">F6 leaves the terminal</span>
      </nav>
      {view.phase === 'running' || view.phase === 'ended' ? (
        <Screen key={`${id} ${view.round}`} id={id} />
      ) : (
        <p class="screen closed">{phaseLabel(view)}. The terminal is open while the round runs.</p>
      )}
    </section>
  );
}

function Screen({ id }: { id: string }) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => connect(element.current as HTMLElement, id), [id]);
  return <div class="screen" ref={element} />;
}

/** Keeps the terminal connected until the function that it returns is called. */
function connect(element: HTMLElement, id: string): () => void {
  const terminal = new Terminal({
    fontSize: 14,
    fontFamily: 'ui-monospace, Menlo, Consolas, monospace',
    scrollback: 5000,
    theme: { background: '#0d1117' },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(element);
  fit.fit();
  if (!document.activeElement?.matches('textarea')) terminal.focus();
  // The shell needs Tab for completion, so F6 moves the keyboard focus out of the terminal.
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key !== 'F6') return true;
    event.preventDefault();
    document.querySelector<HTMLElement>('.panel')?.focus();
    return false;
  });

  let socket: WebSocket;
  let retry: ReturnType<typeof setTimeout>;
  const open = () => {
    const url = new URL(`terminal?id=${id}&columns=${terminal.cols}&rows=${terminal.rows}`, location.href);
    socket = new WebSocket(url.href.replace(/^http/, 'ws'));
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => terminal.reset();
    socket.onmessage = ({ data }) => terminal.write(new Uint8Array(data));
    socket.onclose = ({ reason }) => {
      terminal.write(`\r\x1b[K${reason || 'Reconnecting…'}`);
      retry = setTimeout(open, 1500);
    };
  };
  const send = (data: string | Uint8Array<ArrayBuffer>) => socket.readyState === WebSocket.OPEN && socket.send(data);
  terminal.onData((keys) => send(new TextEncoder().encode(keys)));
  terminal.onResize(({ cols, rows }) => send(`${cols} ${rows}`));
  const observer = new ResizeObserver(() => fit.fit());
  observer.observe(element);
  open();

  return () => {
    clearTimeout(retry);
    observer.disconnect();
    socket.onclose = null;
    socket.close();
    terminal.dispose();
  };
}
