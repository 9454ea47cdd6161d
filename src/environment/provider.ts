import type { EnvironmentProvider } from './environment.ts';
import { type KindOptions, kindProvider } from './kind/provider.ts';
import type { TeamNamespace } from './namespace/record.ts';

export interface EnvironmentSource extends KindOptions {
  /** With this, drills get a namespace of a shared cluster, and `artifacts` is never called. */
  team?(): Promise<TeamNamespace>;
}

export async function providerFor({ team, ...options }: EnvironmentSource): Promise<EnvironmentProvider> {
  // This import loads the client library, which is slow, and which a drill on kind does not need.
  return team
    ? (await import('./namespace/provider.ts')).namespaceProvider({ ...options, team })
    : kindProvider(options);
}
