import { PassThrough } from 'node:stream';
import { Exec, type KubeConfig, PortForward } from '@kubernetes/client-node';
import { messageOf } from '../util/problem.ts';

// The library rejects with a browser-style event, which is not an Error.
const asError = (event: unknown): never => {
  throw new Error((event as { message?: string }).message ?? messageOf(event));
};

/** The forwarding began, and the pod's port did not answer. */
export class PortError extends Error {}

/** Sends `text` to a pod's port as `kubectl port-forward` would, and returns the first answer, or '' if there is none. */
export async function throughPortForward(
  config: KubeConfig,
  namespace: string,
  pod: string,
  port: number,
  text: string,
): Promise<string> {
  const [input, output, errors] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const socket = await new PortForward(config)
    .portForward(namespace, pod, [port], output, errors, input)
    .then((made) => (typeof made === 'function' ? made() : made), asError);
  try {
    return await new Promise<string>((resolve, reject) => {
      output.on('data', (chunk) => chunk.length > 0 && resolve(String(chunk)));
      errors.on('data', (chunk) => chunk.length > 0 && reject(new PortError(String(chunk))));
      socket?.on('close', () => (text ? reject(new PortError('it closed without an answer')) : resolve('')));
      setTimeout(() => (text ? reject(new PortError('no answer in 5 s')) : resolve('')), text ? 5000 : 1500).unref();
      if (text) input.write(text);
    });
  } finally {
    socket?.terminate();
  }
}

export interface Size {
  columns: number;
  rows: number;
}

/** A program that is running elsewhere. `output` closes when it ends or the connection is lost. */
export interface Channel {
  output: NodeJS.ReadableStream;
  write(data: string | Uint8Array): void;
  resize(size: Size): void;
  close(): void;
}

/** With a size, the program gets a terminal. */
export async function execInPod(
  config: KubeConfig,
  { namespace, name, container }: { namespace: string; name: string; container: string },
  command: string[],
  size?: Size,
): Promise<Channel> {
  const [input, output] = [new PassThrough(), Object.assign(new PassThrough(), size)];
  const socket = await new Exec(config)
    .exec(namespace, name, container, command, output, null, input, size !== undefined)
    .catch(asError);
  // The status callback never fires if the socket drops.
  socket.on('close', () => output.end());
  output.on('error', () => {});
  // The library keeps writing even if nobody reads, so the socket is paused too.
  output.on('pause', () => socket.pause()).on('resume', () => socket.resume());
  return {
    output,
    write: (data) => void (socket.bufferedAmount < 2 ** 22 && input.write(data)),
    resize: (next) => void Object.assign(output, next).emit('resize'),
    close: () => socket.terminate(),
  };
}
