import type { Labels } from '../kube/objects.ts';
import { UsageProblem } from '../util/problem.ts';

export interface NamedService {
  namespace: string;
  /** Undefined means every Service in the namespace. */
  name?: string;
  /** The name or number of one port of the Service. */
  port?: string;
}

const label = '[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?';

export function parseTarget(text: string): NamedService {
  const [, namespace, name, port] =
    new RegExp(`^(${label})(?:/(?:(${label})(?::(${label}))?)?)?$`).exec(text.trim().toLowerCase()) ?? [];
  if (!namespace)
    throw new UsageProblem(
      `"${text}" does not name a Service.`,
      'Write NAMESPACE/SERVICE, NAMESPACE/SERVICE:PORT or just NAMESPACE.',
    );
  return { namespace, name, port };
}

/** The namespace and the labels of the probe pod. */
export interface Origin {
  namespace?: string;
  labels: Labels;
}

/** Parses NAMESPACE, NAMESPACE/KEY=VALUE,… or KEY=VALUE,… A colon or a comma may replace the slash. */
export function parseOrigin(text: string): Origin {
  const [, namespace, rest = ''] = new RegExp(`^(?:(${label})(?:[/:,]|$))?(.*)$`, 's').exec(text.trim()) ?? [];
  const pairs = rest
    .split(',')
    .filter(Boolean)
    .map((pair) => /^([\w./-]+)=([\w.-]*)$/.exec(pair.trim()));
  if (pairs.includes(null) || (!namespace && pairs.length === 0)) {
    throw new UsageProblem(
      `--from cannot be "${text}".`,
      'Write NAMESPACE, or NAMESPACE/KEY=VALUE,KEY=VALUE to give the probe labels.',
    );
  }
  return { namespace, labels: Object.fromEntries(pairs.map((pair) => [pair?.[1], pair?.[2]])) };
}
