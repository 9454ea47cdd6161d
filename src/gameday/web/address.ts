import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { createSecureContext } from 'node:tls';
import { messageOf, UsageProblem } from '../../util/problem.ts';

/** Where the server listens, and how clients reach it. */
export interface ServerAddress {
  host: string;
  /** 0 means any free port. */
  port: number;
  tls?: { cert: string; key: string };
  publicUrl?: string;
}

export interface AddressFlags {
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  publicUrl?: string;
}

/** A resumed event keeps its port, so that its links still work. The host is loopback unless --listen names another. */
export function addressFrom({ listen = '', tlsCert, tlsKey, publicUrl }: AddressFlags, earlierPort = 0): ServerAddress {
  const invalidFlag = (what: string, next: string) => new UsageProblem(what, next);
  const [, host, port] = isIPv6(listen)
    ? ['', listen]
    : (/^(?:(?!\d+$)\[?([\w.-]+|(?<=\[)[\w:]+)\]?)?(?:(?:^|:)(\d+))?$/.exec(listen) ?? []);
  if ((listen && !host && !port) || Number(port) > 65_535)
    throw invalidFlag(`--listen cannot be "${listen}".`, 'Give HOST, PORT or HOST:PORT, such as 0.0.0.0:7700.');
  if (publicUrl && !(URL.canParse(publicUrl) && /^https?:\/\/[^?#]+$/i.test(publicUrl)))
    throw invalidFlag(`--public-url cannot be "${publicUrl}".`, 'Give an address such as https://gameday.example.com.');
  if (Boolean(tlsCert) !== Boolean(tlsKey))
    throw invalidFlag('TLS needs both a certificate and its key.', 'Give --tls-cert and --tls-key.');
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
    throw invalidFlag(
      `The certificate and key cannot be used: ${messageOf(error)}`,
      'Give a matching pair of PEM files.',
    );
  }
}

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

const covers = (certificate: X509Certificate, name: string): boolean =>
  Boolean(isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name));

/** The URL that every link starts with. */
export function baseUrlOf({ host, tls, publicUrl }: ServerAddress, port: number): string {
  const external = Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.family === 'IPv4' && !each.internal);
  const name = ['0.0.0.0', '::'].includes(host)
    ? (external?.address ?? 'localhost')
    : isIPv6(host)
      ? `[${host}]`
      : host;
  // A link must have a name that the certificate covers.
  const certificate = tls && new X509Certificate(tls.cert);
  const isCovered = !certificate || covers(certificate, name);
  const certificateName = isCovered ? undefined : /DNS:([\w.-]+)/.exec(certificate?.subjectAltName ?? '')?.[1];
  return publicUrl ?? `${tls ? 'https' : 'http'}://${certificateName ?? name}:${port}`;
}

/**
 * What a kubeconfig needs to trust this server: the certificates alone, because their file may hold the key too. A proxy
 * with another name has a certificate of its own.
 */
export function certificatesFor({ tls, publicUrl }: ServerAddress): string | undefined {
  if (!tls || (publicUrl && !covers(new X509Certificate(tls.cert), new URL(publicUrl).hostname))) return undefined;
  return tls.cert.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)?.join('\n');
}

/** On kind, whoever gets a team's link can become root here. This says whether other machines can use a link. */
export const reachesBeyondLoopback = ({ host, publicUrl }: ServerAddress): boolean =>
  !isLoopback(host) || (publicUrl !== undefined && !isLoopback(new URL(publicUrl).hostname.replace(/[[\]]/g, '')));

export const rootWarning =
  'Players can become root on this machine. Each team is the administrator of a kind cluster, whose node is a privileged container here, and this server can be reached from other machines. So the event starts only with --trust-players. Give links only to people whom you would give root. Otherwise use --context, or a virtual machine that you delete afterwards.';
