import { BlockList, isIP } from 'node:net';

/** The proxy that kubectl would use for this server, from HTTPS_PROXY or HTTP_PROXY, and NO_PROXY. */
export function proxyFor(server: string, env = process.env): string | undefined {
  if (!URL.canParse(server)) return undefined;
  const { protocol, hostname, port } = new URL(server);
  const variable = (name: string) => (env[name] || env[name.toLowerCase()])?.trim();
  const proxy = variable(protocol === 'http:' ? 'HTTP_PROXY' : 'HTTPS_PROXY');
  const [host, usualPort] = [hostname.replace(/^\[|\]$/g, ''), protocol === 'http:' ? '80' : '443'];
  const exceptions = ['localhost', '127.0.0.0/8', '::1', ...(variable('NO_PROXY') ?? '').toLowerCase().split(',')];
  if (!proxy || exceptions.some((each) => covers(each.trim(), host, port || usualPort))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** An entry is `*`, an address, a range of addresses, or a domain. With a leading dot it is only the subdomains. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, bracketed, plain, onlyPort = port] = /^(?:\[(.*)\]|([^:]*))(?::(\d+))?$/.exec(entry) ?? [];
  const [name = '', bits] = (bracketed ?? plain ?? entry).split('/');
  if (!name || onlyPort !== port) return false;
  if (!isIP(name)) return host === name || host.endsWith(name.replace(/^\*?\.?/, '.'));
  const [family, most] = isIP(name) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (isIP(host) !== isIP(name) || !(Number(bits ?? most) <= most)) return false;
  const range = new BlockList();
  range.addSubnet(name, Number(bits ?? most), family);
  return range.check(host, family);
}
