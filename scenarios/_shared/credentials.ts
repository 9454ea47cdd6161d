import {
  type App,
  guard,
  type Keyed,
  liveService,
  liveServicePort,
  type Manifests,
  type ScenarioParams,
  sampleProgram,
  type Verifier,
} from 'faultdrill';

export function secret({ team }: Pick<App, 'team'>, name: string, values: Record<string, string>): Keyed {
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, labels: { team } }, data };
}

export const passwordOf = ({ draw }: ScenarioParams): string => `plum-tree-${draw.number('password', 42, 100, 9999)}`;

export const passwordFrom = (secretName: string) => ({
  name: 'PASSWORD',
  valueFrom: { secretKeyRef: { name: secretName, key: 'password' } },
});

/** Gives each of these workloads the password, from a Secret of its own that is called NAME-login. */
export function usePassword(manifests: Manifests, app: App, params: ScenarioParams, names: string[]): void {
  for (const name of names) {
    manifests.addMissing(secret(app, `${name}-login`, { password: passwordOf(params) }));
    manifests.setEnv({ PASSWORD: undefined }, name);
    manifests.container(name).env?.push(passwordFrom(`${name}-login`));
  }
}

export function needsCredentials(): Verifier {
  return guard('strangers', 'A request without credentials is still rejected', async (context) => {
    const [service, port] = await Promise.all([liveService(context), liveServicePort(context)]);
    const [reply] = await context.send([sampleProgram.apiRequest(service?.spec.clusterIP ?? '', port?.port ?? 80)]);
    return reply?.status !== 401 && 'A request without credentials is now accepted.';
  });
}
