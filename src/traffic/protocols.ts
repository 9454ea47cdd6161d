import type { Protocol } from './protocol.ts';
import { dns, lookup } from './protocols/dns.ts';
import { grpc, grpcs } from './protocols/grpc.ts';
import { h2c, http, https } from './protocols/http.ts';
import { memcached } from './protocols/memcached.ts';
import { postgres } from './protocols/postgres.ts';
import { redis } from './protocols/redis.ts';
import { tcp, tls } from './protocols/tcp.ts';
import { udp } from './protocols/udp.ts';
import type { ProtocolName } from './request.ts';

/** Where a port's name or number fits several, the first counts. */
export const protocols: Record<ProtocolName, Protocol> = {
  ...{ https, http, grpc, grpcs, h2c },
  ...{ postgres, redis, memcached },
  ...{ tcp, tls, udp, dns, lookup },
};

export const protocolNames = Object.keys(protocols) as ProtocolName[];

export const isHttp = (name?: ProtocolName): boolean => Boolean(name && protocols[name].isHttp);
export const isTls = (name?: ProtocolName): boolean => Boolean(name && protocols[name].alpn);

export const protocolNamed = (name = ''): ProtocolName | undefined =>
  protocolNames.find((each) => protocols[each].names?.test(name.toLowerCase()));

export const protocolAt = (...ports: number[]): ProtocolName | undefined =>
  protocolNames.find((each) => protocols[each].ports?.some((port) => ports.includes(port)));
