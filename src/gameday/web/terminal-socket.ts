import type { WebSocket } from 'ws';
import { z } from 'zod';
import { messageOf } from '../../util/problem.ts';
import type { Team } from '../team/team.ts';
import { shellIds, type Viewer } from '../terminal/shells.ts';

const sizeSchema = z.object({
  columns: z.coerce.number().int().min(2).max(1000),
  rows: z.coerce.number().int().min(2).max(500),
});
const limits = { unsentBytes: 4 * 2 ** 20, heartbeatMs: 2000, missedHeartbeats: 5 };

/**
 * Connects a browser to one of a team's shells. From the browser, a binary message is keyboard input, and a text message
 * is the size of its window. With `sizes` in the query, it gets the shell's size as text, also as a heartbeat.
 */
export async function attachShell(
  socket: WebSocket,
  query: URLSearchParams,
  team: Team | undefined,
  isWatching: boolean,
): Promise<void> {
  socket.on('error', () => socket.terminate()).pause();
  try {
    if (!team) throw new Error('There is nobody to watch now.');
    const { shells } = team.terminal;
    const id = z.enum(shellIds).parse(query.get('id'));
    let sizeText = '';
    const sendSize = () => query.has('sizes') && socket.send(sizeText);
    const viewer: Viewer = {
      size: isWatching ? undefined : sizeSchema.parse(Object.fromEntries(query)),
      resize({ columns, rows }) {
        sizeText = `${columns} ${rows}`;
        sendSize();
      },
      // Disconnect a browser that has fallen far behind. It reconnects and gets the latest output.
      show: (output) => (socket.bufferedAmount > limits.unsentBytes ? socket.terminate() : socket.send(output)),
      end: () => socket.close(1000),
    };
    // A window that has gone silently must not keep the shell at its size. A paused socket reads no answer.
    let missed = 0;
    const heartbeat = setInterval(() => {
      missed = socket.isPaused ? 0 : missed + 1;
      if (missed > limits.missedHeartbeats) return socket.terminate();
      socket.ping();
      sendSize();
    }, limits.heartbeatMs);
    socket.on('pong', () => (missed = 0));
    socket.on('close', () => {
      clearInterval(heartbeat);
      shells.leave(id, viewer);
    });
    const channel = await shells.join(id, viewer);
    if (isWatching) return;
    socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) return team.hasAccess && team.activity !== 'handing-in' && channel.write(data);
      const [columns, rows] = String(data).split(' ');
      viewer.size = sizeSchema.safeParse({ columns, rows }).data ?? viewer.size;
      return shells.fit(id);
    });
  } catch (error) {
    socket.close(
      1011,
      error instanceof z.ZodError
        ? 'There is no such terminal.'
        : messageOf(error)
            .replace(/[^ -~]/g, ' ')
            .slice(0, 120),
    );
  } finally {
    socket.resume();
  }
}
