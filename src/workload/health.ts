import { succeeded } from '../traffic/request.ts';
import { send } from '../traffic/send.ts';
import { ports } from './listen.ts';

/** An exec probe for the role in the next argument. Like most such probes, it tries IPv4 and IPv6 loopback. */
export async function health(): Promise<void> {
  const role = process.argv[3] ?? 'service';
  const [port = 0] = ports(role);
  const protocol = role === 'collector' ? 'udp' : 'http';
  const replies = ['127.0.0.1', '::1'].map((host) => send({ protocol, host, port, path: '/healthz' }));
  process.exit((await Promise.all(replies)).some(succeeded) ? 0 : 1);
}
