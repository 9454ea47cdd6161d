import type { WebSocket } from 'ws';
import { z } from 'zod';
import { messageOf } from '../../util/problem.ts';
import type { GameDay } from '../event/game-day.ts';
import type { Team } from '../team/team.ts';
import { shellIds, type Viewer } from '../terminal/shells.ts';

const sizeSchema = z.object({
  columns: z.coerce.number().int().min(2).max(1000),
  rows: z.coerce.number().int().min(2).max(500),
});
const querySchema = sizeSchema.extend({ id: z.enum(shellIds) });
const limits = { unsentBytes: 4 * 2 ** 20 };

/** Connects a browser to one of its team's shells. A binary message is keyboard input, and a text message is a new size. */
export async function attachShell(
  event: GameDay,
  { terminal: { shells } }: Team,
  socket: WebSocket,
  query: URLSearchParams,
): Promise<void> {
  const viewer: Viewer = {
    // Disconnect a browser that has fallen far behind. It reconnects and gets the latest output.
    show: (output) => (socket.bufferedAmount > limits.unsentBytes ? socket.terminate() : socket.send(output)),
    end: () => socket.close(1000),
  };
  socket.on('error', () => socket.terminate()).pause();
  try {
    const { id, ...initialSize } = querySchema.parse(Object.fromEntries(query));
    // Proxies drop a connection that is idle for a minute.
    const heartbeat = setInterval(() => socket.ping(), 20_000);
    socket.on('close', () => {
      clearInterval(heartbeat);
      shells.leave(id, viewer);
    });
    const channel = await shells.join(id, initialSize, viewer);
    socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) return event.allowsClusterAccess && channel.write(data);
      const [columns, rows] = String(data).split(' ');
      const next = sizeSchema.safeParse({ columns, rows }).data;
      return next && channel.resize(next);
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
