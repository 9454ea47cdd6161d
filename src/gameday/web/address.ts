import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { createSecureContext } from 'node:tls';
import { exit, messageOf, Problem } from '../../util/problem.ts';

/** How the server is reached. */
export interface Exposure {
  host: string;
  /** 0 is any that is free. */
  port: number;
  tls?: { cert: string; key: string };
  publicUrl?: string;
}

interface Flags {
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  publicUrl?: string;
}

/** An event that resumes keeps its port, so that its links go on working. Only --listen ever opens it to a network. */
export function exposureOf({ listen = '', tlsCert, tlsKey, publicUrl }: Flags, earlierPort = 0): Exposure {
  const bad = (what: string, next: string) => new Problem(what, next, exit.usage);
  const [, host, port] = isIPv6(listen)
    ? ['', listen]
    : (/^(?:(?!\d+$)\[?([\w.-]+|(?<=\[)[\w:]+)\]?)?(?:(?:^|:)(\d+))?$/.exec(listen) ?? []);
  if ((listen && !host && !port) || Number(port) > 65_535)
    throw bad(`--listen cannot be "${listen}".`, 'Give HOST, PORT or HOST:PORT, such as 0.0.0.0:7700.');
  if (publicUrl && !(URL.canParse(publicUrl) && /^https?:\/\/[^?#]+$/i.test(publicUrl)))
    throw bad(`--public-url cannot be "${publicUrl}".`, 'Give an address such as https://gameday.example.com.');
  if (Boolean(tlsCert) !== Boolean(tlsKey))
    throw bad('TLS needs both a certificate and its key.', 'Give --tls-cert and --tls-key.');
  try {
    const tls =
      tlsCert && tlsKey ? { cert: readFileSync(tlsCert, 'utf8'), key: readFileSync(tlsKey, 'utf8') } : undefined;
    if (tls) createSecureContext(tls);
    return {
      host: host ?? '127.0.0.1',
      port: port ? Number(port) : earlierPort,
      tls,
      publicUrl: publicUrl?.replace(/\/+$/, ''),
    };
  } catch (error) {
    throw bad(`The certificate and key cannot be used: ${messageOf(error)}`, 'Give a matching pair of PEM files.');
  }
}

export const isLoopback = (host: string): boolean => /^(localhost|127\.[\d.]+|::1)$/.test(host);

export function baseOf({ host, tls, publicUrl }: Exposure, port: number): string {
  const outward = Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.family === 'IPv4' && !each.internal);
  const name = ['0.0.0.0', '::'].includes(host) ? (outward?.address ?? 'localhost') : isIPv6(host) ? `[${host}]` : host;
  // A link must have a name that the certificate covers.
  const certificate = tls && new X509Certificate(tls.cert);
  const isCovered = !certificate || (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name));
  const certified = isCovered ? undefined : /DNS:([\w.-]+)/.exec(certificate?.subjectAltName ?? '')?.[1];
  return publicUrl ?? `${tls ? 'https' : 'http'}://${certified ?? name}:${port}`;
}
