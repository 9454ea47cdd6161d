import { PassThrough } from 'node:stream';
import headless from '@xterm/headless';
import { expect, test } from 'vitest';
import { Shells } from '../../src/gameday/terminal/shells.ts';
import { soon } from '../support/gameday.ts';

const size = { columns: 40, rows: 6 };

/** A viewer with a terminal, as a page has. */
function viewer() {
  const terminal = new headless.Terminal({ cols: size.columns, rows: size.rows, allowProposedApi: true });
  const screen = () => {
    const { type, baseY, cursorX, cursorY } = terminal.buffer.active;
    const lines = Array.from({ length: size.rows }, (_line, row) =>
      terminal.buffer.active.getLine(baseY + row).translateToString(true),
    );
    return { type, cursorX, cursorY, lines, modes: terminal.modes };
  };
  return { size, resize() {}, end() {}, show: (output) => terminal.write(output), screen };
}

async function shellWith(first) {
  const output = new PassThrough();
  const shells = new Shells(async () => ({ output, resize() {} }));
  await shells.join('1', first);
  return { shells, output };
}

test('a page that reloads after a long time in an editor gets the same screen', async () => {
  const [first, second] = [viewer(), viewer()];
  const { shells, output } = await shellWith(first);
  output.write('$ vi\r\n\x1b[?1049h\x1b[?1h\x1b[Hkind: Service\r\nport: 80');
  output.write(`${'\x1b[6;1H-- INSERT --\x1b[K'.repeat(8000)}\x1b[2;7H`);
  await soon(() => first.screen()).toMatchObject({ type: 'alternate', cursorX: 6, cursorY: 1 });
  await shells.join('1', second);
  output.write('8');
  await soon(() => first.screen().cursorX).toBe(7);
  await soon(() => second.screen()).toEqual(first.screen());
  expect(second.screen().lines[0]).toBe('kind: Service');
});

test('output that repeats something two billion times does not stop the server', async () => {
  let shown = '';
  const { output } = await shellWith({ ...viewer(), show: (bytes) => (shown += bytes) });
  output.write(`${[...'bSTLMIZ@PX'].map((final) => `x\x1b[2147483647${final}`).join('')}done`);
  await soon(() => shown).toMatch(/done$/);
});
