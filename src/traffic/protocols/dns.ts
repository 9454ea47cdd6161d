import { lookup as lookUp, Resolver } from 'node:dns/promises';
import { beforeDeadline, type Protocol } from '../protocol.ts';

export const dns: Protocol = {
  title: 'DNS',
  speak: async ({ host, timeoutMs = 3000 }) => ({
    body: (await new Resolver({ timeout: timeoutMs, tries: 1 }).resolve4(host)).join(' '),
  }),
};

export const lookup: Protocol = {
  title: 'DNS',
  speak: async ({ host }, { signal }) => ({ body: (await beforeDeadline(signal, lookUp(host))).address }),
};
