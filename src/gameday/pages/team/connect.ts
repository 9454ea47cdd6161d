import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';

/** The server sends something every two seconds. */
const silenceMs = 5000;
const retryMs = 1500;
const chunkBytes = 16_384;

function createTerminal(element: HTMLElement, isWatching: boolean): Terminal {
  const terminal = new Terminal({
    fontSize: 14,
    fontFamily: 'ui-monospace, Menlo, Consolas, monospace',
    scrollback: 5000,
    theme: { background: '#0d1117' },
    disableStdin: isWatching,
  });
  terminal.open(element);
  if (!isWatching && !document.activeElement?.matches('textarea')) terminal.focus();
  terminal.attachCustomKeyEventHandler((event) => {
    // The browser pastes, and copies a selection. Without a selection, Ctrl+C still interrupts.
    const key = event.ctrlKey && !event.altKey && event.key.toLowerCase();
    if (key === 'v' || (key === 'c' && terminal.hasSelection())) {
      setTimeout(() => terminal.clearSelection());
      return false;
    }
    // The shell needs Tab for completion, so F6 moves the keyboard focus out of the terminal.
    if (event.key !== 'F6') return true;
    event.preventDefault();
    document.querySelector<HTMLElement>('.panel')?.focus();
    return false;
  });
  return terminal;
}

/**
 * Keeps the terminal connected until the function that it returns is called. The server chooses the terminal's size,
 * because the shell must fit in every teammate's window.
 */
export function connect(
  element: HTMLElement,
  id: string,
  isWatching: boolean,
  setStatus: (text: string) => void,
): () => void {
  const terminal = createTerminal(element, isWatching);
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  const windowSize = () => {
    const { cols, rows } = fit.proposeDimensions() ?? terminal;
    return [Math.min(Math.max(cols || 80, 2), 1000), Math.min(Math.max(rows || 24, 2), 500)];
  };

  let socket: WebSocket | undefined;
  let timer: ReturnType<typeof setTimeout>;
  const after = (ms: number, action: () => void) => {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  };
  const drop = () => {
    if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
    socket = undefined;
  };
  const reconnect = (reason?: string) => {
    drop();
    setStatus(reason || 'Reconnecting… What you type now is not sent.');
    after(retryMs, open);
  };
  function open() {
    const [columns, rows] = windowSize();
    const url = new URL(
      `${isWatching ? 'watch' : 'terminal'}?id=${id}&columns=${columns}&rows=${rows}&sizes`,
      location.href,
    );
    socket = new WebSocket(url.href.replace(/^http/, 'ws'));
    socket.binaryType = 'arraybuffer';
    socket.onclose = ({ reason }) => reconnect(reason);
    let isFirstOutput = true;
    socket.onmessage = ({ data }) => {
      after(silenceMs, reconnect);
      if (typeof data === 'string') {
        const [cols = terminal.cols, lines = terminal.rows] = data.split(' ').filter(Boolean).map(Number);
        return terminal.write('', () => terminal.resize(cols, lines));
      }
      if (!isFirstOutput) return terminal.write(new Uint8Array(data));
      isFirstOutput = false;
      setStatus('');
      // A new shell has no old output. Then the last shell's stays in the scrollback.
      terminal.write(data.byteLength > 0 ? '\x1bc' : '\x1b[!p\x1b[?47l\r\x1b[K');
      terminal.write(new Uint8Array(data));
    };
    after(silenceMs, reconnect);
  }
  const send = (data: string | Uint8Array<ArrayBuffer>) =>
    socket?.readyState === WebSocket.OPEN && !isWatching && socket.send(data);
  terminal.onData((keys) => {
    const bytes = new TextEncoder().encode(keys);
    for (let start = 0; start < bytes.length; start += chunkBytes) send(bytes.slice(start, start + chunkBytes));
  });
  const observer = new ResizeObserver(() => send(windowSize().join(' ')));
  observer.observe(element);
  open();

  return () => {
    clearTimeout(timer);
    observer.disconnect();
    drop();
    terminal.dispose();
  };
}
