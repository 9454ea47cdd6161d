import { type DrillDirectory, drillDirectory, findHome, type Home } from '../cluster/home.ts';
import type { SupplyName } from '../cluster/tools.ts';
import { timeoutScale } from '../util/deadline.ts';
import { UsageProblem } from '../util/problem.ts';

export interface Options {
  drill?: string;
  supply?: SupplyName;
  kubernetes?: string;
  json?: boolean;
  yes?: boolean;
  seed?: number;
  watch?: boolean;
  purge?: boolean;
  cluster?: boolean;
  event?: string;
  share?: number;
  shareSeed?: number;
  mutations?: number;
  jobs?: number;
  resume?: boolean;
  merge?: boolean;
  faults?: number;
  pool?: string;
  drawn?: string[];
  sample?: number;
  shard?: { index: number; count: number };
  scenarios?: string[];
  format?: string;
  output?: string;
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  probeImage?: string;
  path?: string;
  expectStatus?: number[];
  wait?: number | true;
  from?: string;
  deep?: boolean;
  config?: string;
  timeout?: number;
  selector?: string;
  allNamespaces?: boolean;
  allowUnknown?: boolean;
  junit?: string;
  gate?: string[];
  shadowFaults?: string[];
  gateTimeout?: number;
  inPlace?: boolean;
  ttl?: number;
  allowProduction?: boolean;
  dryRun?: boolean;
  report?: string;
  strict?: boolean;
  exclude?: string[];
  port?: string;
  container?: string;
  filename?: string[];
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  publicUrl?: string;
  fresh?: boolean;
  trustPlayers?: boolean;
  allowNetwork?: boolean;
  name?: string;
  values?: string[];
  set?: string[];
  images?: string[];
  only?: string[];
  limit?: number;
  course?: string;
  topic?: string;
  level?: string;
  random?: boolean;
  review?: boolean;
  count?: number;
  minutes?: number;
  learner?: string;
  diagnosis?: string;
}

export interface CommandContext {
  /** The name of the command that runs. */
  command: string;
  options: Options;
  home: Home;
  directory: DrillDirectory;
  /** Whether the command may ask questions: it runs in a terminal, without --json. */
  terminal: boolean;
}

export function contextOf(options: Options, command = ''): CommandContext {
  const name = options.drill ?? (process.env.FAULTDRILL_DRILL || 'default');
  // The name becomes part of a host name, which has at most 63 characters.
  if (!/^[a-z0-9]([a-z0-9-]{0,22}[a-z0-9])?$/.test(name)) {
    const next =
      'Use up to 24 lower-case letters, digits and hyphens, with no hyphen at either end, such as `--drill team-a`.';
    throw new UsageProblem(`"${name}" cannot name a drill.`, next);
  }
  // Report an invalid timeout scale now, because many later errors are retried or ignored.
  timeoutScale();
  const home = findHome();
  const terminal = Boolean(process.stdin.isTTY && process.stdout.isTTY) && !options.json;
  return { command, options, home, directory: drillDirectory(home, name), terminal };
}
